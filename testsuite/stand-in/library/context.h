/* An open device, and what it allows. */
#pragma once

#include <infiniband/verbs.h>

#include "events.h"
#include "timers.h"
#include "wire.h"

/* The exported functions are defined here, not the header's wrappers around them. */
#undef ibv_query_port
#undef ibv_reg_mr

enum {
    ONLY_PORT = 1,
    MAX_QUEUE_DEPTH = 16384,
    MAX_COMPLETIONS = 65536,
    MAX_SEGMENTS = 4,
    MAX_INLINE = 256,
    MAX_MESSAGE = 1 << 30,
};

struct device {
    struct ibv_device verbs;
    const char *interface;
};

struct context {
    struct ibv_context verbs;
    struct timers timers;
    OWN_LINE struct wire wire;
};

static inline struct context *context_of(struct ibv_context *verbs) {
    return CONTAINER(verbs, struct context, verbs);
}

/* Only the process that opened the device may call this. */
static inline void raise_async_event(struct ibv_context *context, struct ibv_async_event event) {
    events_add(context->async_fd, &event, sizeof event);
}
