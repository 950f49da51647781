/* The receiving half of a queue pair: its receive queue, and what it does with a message. */
#pragma once

#include <sys/uio.h>

#include "queue_pair.h"

/* Bytes in several places, whose keys have been checked. */
struct buffers {
    int count;
    struct iovec list[MAX_SEGMENTS];
};

struct message {
    const struct queue_pair *sender;
    const struct send_request *request;
    struct buffers payload;
    uint64_t arrival;
};

/* Returns false unless the domain allows this access to every segment. */
bool resolve_segments(const struct ibv_pd *domain, const struct segments *segments, unsigned access,
                      struct buffers *buffers);

/*
 * Delivers a message, and returns the status that its request gets unless it is sent again. So no answer is
 * IBV_WC_RETRY_EXC_ERR, and "receiver not ready" is IBV_WC_RNR_RETRY_EXC_ERR. Any process.
 */
enum ibv_wc_status respond(struct queue_pair *pair, const struct message *message);

/* Puts the pair in the error state, and flushes its receives. */
void responder_stop(struct queue_pair *pair);

int post_recv(struct ibv_qp *pair, struct ibv_recv_wr *first, struct ibv_recv_wr **refused);
