/*
 * A reliable connected queue pair. The thread that posts a request also runs it: first as the requester, and then as
 * the peer's responder, on the peer's queues and memory. So a process that is paused still receives.
 *
 * A thread may take a responder's lock while it holds a requester's, and never the other way round.
 */
#pragma once

#include "context.h"

/* The places in a queue of requests, as counts that only grow: retired <= finished <= posted. */
struct work_queue {
    OWN_LINE atomic_uint posted;
    OWN_LINE uint32_t finished;   /* run or flushed */
    OWN_LINE atomic_uint retired; /* free again, since their completion, or a later one, has been polled */
};

struct segments {
    int count;
    struct ibv_sge list[MAX_SEGMENTS];
};

struct send_request {
    uint64_t id;
    enum ibv_wr_opcode opcode;
    unsigned flags;
    uint64_t length;
    uint64_t remote_address;
    uint32_t rkey;
    union {
        struct segments segments;
        char inline_bytes[MAX_INLINE];
    };
};

struct receive_request {
    uint64_t id;
    struct segments segments;
};

/* What the program "stand-in-counts" adds up. */
#define COUNTS(F) F(posts) F(sends) F(writes) F(inlined) F(signalled) F(bytes) F(rnr_naks) F(timeouts) F(failures)
#define DECLARE_COUNT(name) uint64_t name;
struct counts {
    COUNTS(DECLARE_COUNT)
};

/* Its lock guards all of it. */
struct requester {
    struct send_request *requests;
    struct work_queue queue;

    OWN_LINE pthread_mutex_t lock;
    bool awaits_retry;
    unsigned timeouts; /* of the first unfinished request, as is the next */
    unsigned rnr_naks;
    struct counts counts;
};

/* Its lock is held while a message is delivered, and for each change of state. Posting does not take it. */
struct responder {
    struct receive_request *requests;
    struct work_queue queue;

    OWN_LINE pthread_mutex_t post_lock;
    OWN_LINE pthread_mutex_t lock;
    enum ibv_event_type fault; /* why it refused a message */
};

struct queue_pair {
    struct ibv_qp verbs;
    struct ibv_qp_init_attr creation;

    /* A state's store publishes the attributes that came with it, and those never change. */
    _Atomic enum ibv_qp_state state;
    struct ibv_qp_attr attributes;
    struct address address;

    struct timer retry_timer;
    struct timer fault_timer;
    OWN_LINE struct requester requester;
    struct responder responder;
};

static inline struct queue_pair *queue_pair_of(struct ibv_qp *verbs) {
    return CONTAINER(verbs, struct queue_pair, verbs);
}

/* A ring's size is a power of two, so that positions may wrap. The depth that was granted still limits its use. */
static inline uint32_t ring_size(uint32_t depth) {
    return depth <= 1 ? 1 : 1U << (32 - __builtin_clz(depth - 1));
}
