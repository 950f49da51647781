/* One end of a test's connection, with a device context of its own. It lasts until the process ends. */
#pragma once

#include <infiniband/verbs.h>
#include <stdbool.h>

#include "test.h"

enum { REGION_SIZE = 65536, DEPTH = 4, INLINE_BYTES = 64, RECEIVE_ID = 100, SEND_ID = 200 };

/* What an end tells its peer. */
struct address {
    union ibv_gid gid;
    uint16_t lid;
    uint32_t pair;
    uint32_t psn;
};

struct end {
    struct ibv_context *context;
    struct ibv_pd *domain;
    struct ibv_comp_channel *channel;
    struct ibv_cq *queue;
    struct ibv_qp *pair;
    struct ibv_mr *local;
    struct ibv_mr *ring; /* The peer may write to this. */
    struct address address;

    /* For the changes of state. With these a request is tried twice in about 2 ms, and a missing receive is fatal. */
    struct ibv_qp_attr attributes;
};

/* The queue pair is in RESET. */
struct end new_end(void);
struct end new_end_on(int device);

/* Returns the result of ibv_modify_qp, with the attributes that the state requires, less those in "left_out". */
int enter_state(struct end *end, enum ibv_qp_state state, int left_out);
void connect_to(struct end *end, struct address peer);
void connect_ends(struct end *a, struct end *b);

struct ibv_qp_init_attr usual_queue_pair(struct ibv_cq *queue);
struct ibv_mr *new_region(struct ibv_pd *domain, int access);
char *bytes_of(const struct ibv_mr *region);
struct ibv_sge segment_of(const struct ibv_mr *region, long offset, uint32_t length);

/* These return the result of the post. A write is signalled. */
int post_receive(struct end *end, struct ibv_sge segment);
int post_message(struct end *end, struct ibv_sge segment, unsigned flags);
int post_write(struct end *end, struct ibv_sge segment, const void *target, uint32_t rkey);

struct ibv_wc await_completion(struct end *end);
bool has_completion(struct end *end);
struct ibv_async_event await_async_event(struct end *end);
void await_completion_event(struct end *end);
bool has_event_within(int fd, int millis);
enum ibv_qp_state state_of(struct end *end);

/* Returns the status of an empty write. */
enum ibv_wc_status probe(struct end *end);
