/* Completion queues. A completion is added as soon as its request has run, and is not seen before it is due. */
#pragma once

#include "channel.h"

struct completion {
    struct ibv_wc verbs;
    uint64_t due;
    bool solicited;

    /* Polling it stores "position" in "*retired", which frees the places of its request and those before that. */
    uint32_t position;
    atomic_uint *retired;
};

/* A ring of completions, in the order of their times. The counts only grow. */
struct completion_ring {
    struct completion *entries;

    OWN_LINE pthread_mutex_t add_lock;
    uint64_t last_due;

    OWN_LINE _Atomic uint64_t added;
    OWN_LINE _Atomic uint64_t polled;
};

/* Each includes those before it. */
enum arming { NOT_ARMED, ARMED_FOR_SOLICITED, ARMED_FOR_ANY };

struct completion_queue {
    struct ibv_cq verbs;
    struct event_source source;
    atomic_uint users; /* work queues */
    _Atomic enum arming arming;
    atomic_bool overrun;
    struct timer event_timer;
    struct timer overrun_timer;

    OWN_LINE pthread_mutex_t poll_lock;

    /* These are apart, since a receive must not wait behind a send whose acknowledgement is still on the wire. */
    OWN_LINE struct completion_ring sends;
    struct completion_ring receives;
};

static inline struct completion_queue *completion_queue_of(struct ibv_cq *verbs) {
    return CONTAINER(verbs, struct completion_queue, verbs);
}

/* Any process. */
void add_completion(struct ibv_cq *queue, struct completion completion);

int poll_cq(struct ibv_cq *queue, int limit, struct ibv_wc *completions);
int req_notify_cq(struct ibv_cq *queue, int solicited_only);
