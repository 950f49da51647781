/* The sending half of a queue pair: its send queue, and the retries and completions of its requests. */
#pragma once

#include "queue_pair.h"

int post_send(struct ibv_qp *pair, struct ibv_send_wr *first, struct ibv_send_wr **refused);

/* Goes on with the requests that wait. In the error state, that flushes them. */
void requester_retry(struct queue_pair *pair);
