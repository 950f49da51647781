#include "requester.h"

#include <string.h>

#include "completion_queue.h"
#include "responder.h"

enum {
    KNOWN_FLAGS = IBV_SEND_FENCE | IBV_SEND_SIGNALED | IBV_SEND_SOLICITED | IBV_SEND_INLINE,
    RNR_RETRY_FOR_EVER = 7,
};

static struct send_request *request_at(const struct queue_pair *pair, uint32_t position) {
    return &pair->requester.requests[position & (ring_size(pair->creation.cap.max_send_wr) - 1)];
}

static struct queue_pair *peer_of(const struct queue_pair *pair) {
    return table_find(&FABRIC->queue_pairs, pair->attributes.dest_qp_num);
}

/* Sends a request once, and returns its status. "due" becomes the time at which the requester learns that. */
static enum ibv_wc_status transmit(struct queue_pair *pair, struct send_request *request, uint64_t *due) {
    struct message message = {.sender = pair, .request = request};
    if (request->length > MAX_MESSAGE) {
        return IBV_WC_LOC_LEN_ERR;
    }
    if (request->flags & IBV_SEND_INLINE) {
        message.payload = (struct buffers) {1, {{request->inline_bytes, request->length}}};
    } else if (!resolve_segments(pair->verbs.pd, &request->segments, 0, &message.payload)) {
        return IBV_WC_LOC_PROT_ERR;
    }
    struct passage passage = wire_carry(&context_of(pair->verbs.context)->wire, request->length);
    message.arrival = passage.arrival;
    *due = passage.acknowledgement;
    struct queue_pair *peer = peer_of(pair);
    return peer ? respond(peer, &message) : IBV_WC_RETRY_EXC_ERR;
}

/* The codes 1 to 31 stand for 10, 20, 30, 40, 60, 80, 120 microseconds and so on, and 0 comes after them. */
static uint64_t rnr_nanos(unsigned code) {
    unsigned step = code == 0 ? 32 : code;
    return 10000ULL * (step == 1 ? 1 : (2 + step % 2) << (step / 2 - 1));
}

/* Returns whether a request that got this status is to wait, and if so sets the timer. */
static bool await_retry(struct queue_pair *pair, enum ibv_wc_status status) {
    struct requester *requester = &pair->requester;
    const struct ibv_qp_attr *limits = &pair->attributes;
    if (status == IBV_WC_RETRY_EXC_ERR && requester->timeouts++ <= limits->retry_cnt) {
        requester->counts.timeouts++;
        timer_set(&pair->retry_timer, limits->timeout == 0 ? NEVER : now() + (4096ULL << limits->timeout));
        return true;
    }
    if (status == IBV_WC_RNR_RETRY_EXC_ERR) {
        requester->counts.rnr_naks++;
        if (limits->rnr_retry == RNR_RETRY_FOR_EVER || requester->rnr_naks++ < limits->rnr_retry) {
            timer_set(&pair->retry_timer, now() + rnr_nanos(peer_of(pair)->attributes.min_rnr_timer));
            return true;
        }
    }
    return false;
}

/* Finishes the first unfinished request. One that fails has a completion even if it is not signalled. */
static void finish(struct queue_pair *pair, enum ibv_wc_status status, uint64_t due) {
    struct requester *requester = &pair->requester;
    const struct send_request *request = request_at(pair, requester->queue.finished++);
    requester->timeouts = requester->rnr_naks = 0;
    if (status != IBV_WC_SUCCESS || (request->flags & IBV_SEND_SIGNALED)) {
        enum ibv_wc_opcode opcode = request->opcode == IBV_WR_SEND ? IBV_WC_SEND : IBV_WC_RDMA_WRITE;
        struct completion completion = {
            .verbs = {.wr_id = request->id, .status = status, .opcode = opcode, .qp_num = pair->verbs.qp_num},
            .due = due,
            .position = requester->queue.finished,
            .retired = &requester->queue.retired,
        };
        add_completion(pair->verbs.send_cq, completion);
    }
}

/* Runs the unfinished requests in order, until one must wait for a retry. */
static void run_requests(struct queue_pair *pair) {
    struct requester *requester = &pair->requester;
    while (!requester->awaits_retry && requester->queue.finished != requester->queue.posted) {
        if (pair->state == IBV_QPS_ERR) {
            finish(pair, IBV_WC_WR_FLUSH_ERR, AT_ONCE);
            continue;
        }
        uint64_t due = AT_ONCE;
        /* The last time-out is followed by the failure, and not by another try. */
        enum ibv_wc_status status = requester->timeouts > pair->attributes.retry_cnt
                                        ? IBV_WC_RETRY_EXC_ERR
                                        : transmit(pair, request_at(pair, requester->queue.finished), &due);
        requester->awaits_retry = await_retry(pair, status);
        if (!requester->awaits_retry) {
            if (status != IBV_WC_SUCCESS) {
                requester->counts.failures++;
                responder_stop(pair);
            }
            finish(pair, status, due);
        }
    }
}

void requester_retry(struct queue_pair *pair) {
    lock(&pair->requester.lock);
    pair->requester.awaits_retry = false;
    run_requests(pair);
    unlock(&pair->requester.lock);
}

static uint64_t length_of(const struct ibv_send_wr *given) {
    uint64_t length = 0;
    for (int i = 0; i < given->num_sge; i++) {
        length += given->sg_list[i].length;
    }
    return length;
}

/* Returns 0, or the error number with which the request is refused. Keys are checked later, as an adapter does. */
static int check(const struct queue_pair *pair, const struct ibv_send_wr *given) {
    const struct ibv_qp_cap *granted = &pair->creation.cap;
    const struct work_queue *queue = &pair->requester.queue;
    enum ibv_qp_state state = pair->state;
    if ((state != IBV_QPS_RTS && state != IBV_QPS_ERR)
        || (given->opcode != IBV_WR_SEND && given->opcode != IBV_WR_RDMA_WRITE)
        || (given->send_flags & ~KNOWN_FLAGS) || (unsigned) given->num_sge > granted->max_send_sge
        || ((given->send_flags & IBV_SEND_INLINE) && length_of(given) > granted->max_inline_data)) {
        return EINVAL;
    }
    return queue->posted - queue->retired >= granted->max_send_wr ? ENOMEM : 0;
}

static void count(struct counts *counts, const struct send_request *request) {
    counts->sends += request->opcode == IBV_WR_SEND;
    counts->writes += request->opcode == IBV_WR_RDMA_WRITE;
    counts->inlined += (request->flags & IBV_SEND_INLINE) != 0;
    counts->signalled += (request->flags & IBV_SEND_SIGNALED) != 0;
    counts->bytes += request->length;
}

static void enqueue(struct queue_pair *pair, const struct ibv_send_wr *given) {
    struct work_queue *queue = &pair->requester.queue;
    struct send_request *request = request_at(pair, queue->posted);
    request->id = given->wr_id;
    request->opcode = given->opcode;
    request->flags = given->send_flags | (pair->creation.sq_sig_all ? IBV_SEND_SIGNALED : 0);
    request->length = length_of(given);
    request->remote_address = given->wr.rdma.remote_addr;
    request->rkey = given->wr.rdma.rkey;
    if (given->send_flags & IBV_SEND_INLINE) {
        char *to = request->inline_bytes;
        for (int i = 0; i < given->num_sge; i++) {
            to = mempcpy(to, (void *) (uintptr_t) given->sg_list[i].addr, given->sg_list[i].length);
        }
    } else {
        request->segments.count = given->num_sge;
        for (int i = 0; i < given->num_sge; i++) {
            request->segments.list[i] = given->sg_list[i];
        }
    }
    count(&pair->requester.counts, request);
    queue->posted++;
}

int post_send(struct ibv_qp *verbs, struct ibv_send_wr *first, struct ibv_send_wr **refused) {
    struct queue_pair *pair = queue_pair_of(verbs);
    int error = 0;
    lock(&pair->requester.lock);
    pair->requester.counts.posts++;
    for (struct ibv_send_wr *given = first; given && !error; given = given->next) {
        if ((error = check(pair, given))) {
            *refused = given;
        } else {
            enqueue(pair, given);
        }
    }
    run_requests(pair);
    unlock(&pair->requester.lock);
    return error;
}
