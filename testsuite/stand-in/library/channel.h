/* Completion channels, and the events that completion queues raise on them. */
#pragma once

#include "context.h"

/* A completion queue, as its channel knows it. The queue's own mutex guards this. */
struct event_source {
    struct ibv_cq *queue;
    bool detached;
    uint32_t events_taken;
};

/* These three also serve a queue that has no channel. */
void channel_attach(struct event_source *source, struct ibv_cq *queue);
void channel_add_event(struct event_source *source);

/* Drops the events that have not been taken, and waits until the others have been acknowledged. */
void channel_detach(struct event_source *source);
