#include "responder.h"

#include <string.h>
#include <sys/param.h>

#include "completion_queue.h"
#include "region.h"

static struct receive_request *request_at(const struct queue_pair *pair, uint32_t position) {
    return &pair->responder.requests[position & (ring_size(pair->creation.cap.max_recv_wr) - 1)];
}

static bool has_receive(const struct queue_pair *pair) {
    return pair->responder.queue.finished != pair->responder.queue.posted;
}

/* Completes the first unfinished receive. A flushed one has no message. */
static void finish(struct queue_pair *pair, enum ibv_wc_status status, const struct message *message) {
    struct work_queue *queue = &pair->responder.queue;
    uint64_t id = request_at(pair, queue->finished++)->id;
    struct completion completion = {
        .verbs = {.wr_id = id, .status = status, .opcode = IBV_WC_RECV, .qp_num = pair->verbs.qp_num},
        .position = queue->finished,
        .retired = &queue->retired,
    };
    if (message) {
        completion.verbs.byte_len = message->request->length;
        completion.due = message->arrival;
        completion.solicited = message->request->flags & IBV_SEND_SOLICITED;
    }
    add_completion(pair->verbs.recv_cq, completion);
}

static void enter_error_state(struct queue_pair *pair) {
    /* Sequentially consistent, as is posting: either this sees a new receive, or its poster sees the state. */
    pair->state = IBV_QPS_ERR;
    while (has_receive(pair)) {
        finish(pair, IBV_WC_WR_FLUSH_ERR, NULL);
    }
}

void responder_stop(struct queue_pair *pair) {
    lock(&pair->responder.lock);
    enter_error_state(pair);
    unlock(&pair->responder.lock);
}

/* A message that the responder refuses ends the connection at both ends. Returns the requester's status. */
static enum ibv_wc_status fail(struct queue_pair *pair, enum ibv_event_type fault, enum ibv_wc_status status) {
    enter_error_state(pair);
    pair->responder.fault = fault;
    timer_set(&pair->fault_timer, AT_ONCE);
    return status;
}

bool resolve_segments(const struct ibv_pd *domain, const struct segments *segments, unsigned access,
                      struct buffers *buffers) {
    buffers->count = segments->count;
    for (int i = 0; i < segments->count; i++) {
        buffers->list[i] = (struct iovec) {region_resolve(domain, segments->list[i], access), segments->list[i].length};
        if (!buffers->list[i].iov_base) {
            return false;
        }
    }
    return true;
}

/* Returns false if the target is too small. */
static bool copy(struct buffers target, const struct buffers *source) {
    struct iovec *to = target.list, *end = to + target.count;
    for (int i = 0; i < source->count; i++) {
        for (struct iovec from = source->list[i]; from.iov_len > 0;) {
            if (to == end) {
                return false;
            }
            size_t length = MIN(from.iov_len, to->iov_len);
            memmove(to->iov_base, from.iov_base, length);
            from = (struct iovec) {(char *) from.iov_base + length, from.iov_len - length};
            *to = (struct iovec) {(char *) to->iov_base + length, to->iov_len - length};
            to += to->iov_len == 0;
        }
    }
    return true;
}

static enum ibv_wc_status take_write(struct queue_pair *pair, const struct message *message) {
    const struct send_request *request = message->request;
    if (!(pair->attributes.qp_access_flags & IBV_ACCESS_REMOTE_WRITE)) {
        return fail(pair, IBV_EVENT_QP_REQ_ERR, IBV_WC_REM_INV_REQ_ERR);
    }
    /* A write of no bytes needs no key. */
    struct segments range = {request->length > 0, {{request->remote_address, request->length, request->rkey}}};
    struct buffers target;
    if (!resolve_segments(pair->verbs.pd, &range, IBV_ACCESS_REMOTE_WRITE, &target)) {
        return fail(pair, IBV_EVENT_QP_ACCESS_ERR, IBV_WC_REM_ACCESS_ERR);
    }
    copy(target, &message->payload);
    return IBV_WC_SUCCESS;
}

static enum ibv_wc_status take_send(struct queue_pair *pair, const struct message *message) {
    if (!has_receive(pair)) {
        return IBV_WC_RNR_RETRY_EXC_ERR;
    }
    const struct receive_request *receive = request_at(pair, pair->responder.queue.finished);
    struct buffers target;
    if (!resolve_segments(pair->verbs.pd, &receive->segments, IBV_ACCESS_LOCAL_WRITE, &target)) {
        finish(pair, IBV_WC_LOC_PROT_ERR, message);
        return fail(pair, IBV_EVENT_QP_FATAL, IBV_WC_REM_OP_ERR);
    }
    if (!copy(target, &message->payload)) {
        finish(pair, IBV_WC_LOC_LEN_ERR, message);
        return fail(pair, IBV_EVENT_QP_REQ_ERR, IBV_WC_REM_INV_REQ_ERR);
    }
    finish(pair, IBV_WC_SUCCESS, message);
    return IBV_WC_SUCCESS;
}

static bool leads_to(const struct queue_pair *from, const struct queue_pair *to) {
    return from->attributes.dest_qp_num == to->verbs.qp_num
           && path_leads(&from->address, &from->attributes.ah_attr, &to->address);
}

static bool answers(struct queue_pair *pair, const struct queue_pair *sender) {
    enum ibv_qp_state state = pair->state;
    return (state == IBV_QPS_RTR || state == IBV_QPS_RTS) && leads_to(sender, pair) && leads_to(pair, sender)
           && sender->attributes.sq_psn == pair->attributes.rq_psn
           && timers_are_alive(&context_of(pair->verbs.context)->timers);
}

/* Ends whose MTUs differ agree only on messages of one packet. */
static bool has_valid_packets(const struct queue_pair *pair, const struct message *message) {
    enum ibv_mtu own = pair->attributes.path_mtu, senders = message->sender->attributes.path_mtu;
    return own == senders || message->request->length <= 128U << MIN(own, senders);
}

enum ibv_wc_status respond(struct queue_pair *pair, const struct message *message) {
    enum ibv_wc_status status;
    lock(&pair->responder.lock);
    if (!answers(pair, message->sender)) {
        status = IBV_WC_RETRY_EXC_ERR;
    } else if (!has_valid_packets(pair, message)) {
        status = fail(pair, IBV_EVENT_QP_REQ_ERR, IBV_WC_REM_INV_REQ_ERR);
    } else {
        status = message->request->opcode == IBV_WR_SEND ? take_send(pair, message) : take_write(pair, message);
    }
    unlock(&pair->responder.lock);
    return status;
}

/* Returns 0 or an error number. */
static int enqueue(struct queue_pair *pair, const struct ibv_recv_wr *given) {
    struct work_queue *queue = &pair->responder.queue;
    if (pair->state == IBV_QPS_RESET || (unsigned) given->num_sge > pair->creation.cap.max_recv_sge) {
        return EINVAL;
    }
    if (queue->posted - queue->retired >= pair->creation.cap.max_recv_wr) {
        return ENOMEM;
    }
    struct receive_request *request = request_at(pair, queue->posted);
    request->id = given->wr_id;
    request->segments.count = given->num_sge;
    for (int i = 0; i < given->num_sge; i++) {
        request->segments.list[i] = given->sg_list[i];
    }
    queue->posted++;
    return 0;
}

int post_recv(struct ibv_qp *verbs, struct ibv_recv_wr *first, struct ibv_recv_wr **refused) {
    struct queue_pair *pair = queue_pair_of(verbs);
    int error = 0;
    lock(&pair->responder.post_lock);
    for (struct ibv_recv_wr *given = first; given && !error; given = given->next) {
        if ((error = enqueue(pair, given))) {
            *refused = given;
        }
    }
    unlock(&pair->responder.post_lock);
    if (pair->state == IBV_QPS_ERR) {
        responder_stop(pair);
    }
    return error;
}
