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

/* What a port has only on InfiniBand. */
struct infiniband {
    uint64_t subnet_prefix;
    uint64_t guid;
    uint16_t lid;
    bool needs_global_header;
};

struct device {
    struct ibv_device verbs;
    const char *interface;
    struct infiniband infiniband;
};

/* How a queue pair's packets are addressed. On RoCE the subnet prefix and the LID are 0. */
struct address {
    union ibv_gid gid;
    uint64_t subnet_prefix;
    uint16_t lid;
    uint16_t pkey;
};

int num_pkeys(struct ibv_context *context);

/* Returns false if the port cannot send by this path. */
bool port_address(struct ibv_context *context, const struct ibv_ah_attr *path, int pkey_index, struct address *own);

/* Whether a packet that is sent by this path is taken at that address. */
bool path_leads(const struct address *from, const struct ibv_ah_attr *path, const struct address *to);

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
