/* The making and destroying of queue pairs. Each is granted exactly what it asks for. */
#include "queue_pair.h"

#include "completion_queue.h"
#include "region.h"
#include "requester.h"

static void retry(struct timer *timer) {
    requester_retry(CONTAINER(timer, struct queue_pair, retry_timer));
}

/* The responder has failed, in the peer's thread. This does the part that only the pair's own process can. */
static void report_fault(struct timer *timer) {
    struct queue_pair *pair = CONTAINER(timer, struct queue_pair, fault_timer);
    requester_retry(pair);
    raise_async_event(pair->verbs.context,
                      (struct ibv_async_event) {.element.qp = &pair->verbs, .event_type = pair->responder.fault});
}

static bool is_possible(const struct ibv_qp_cap *wanted) {
    return wanted->max_send_wr <= MAX_QUEUE_DEPTH && wanted->max_recv_wr <= MAX_QUEUE_DEPTH
           && wanted->max_send_sge <= MAX_SEGMENTS && wanted->max_recv_sge <= MAX_SEGMENTS
           && wanted->max_inline_data <= MAX_INLINE;
}

static bool belongs_to(const struct ibv_cq *queue, const struct ibv_context *context) {
    return queue && queue->context == context;
}

static size_t send_ring_bytes(const struct queue_pair *pair) {
    return ring_size(pair->creation.cap.max_send_wr) * sizeof(struct send_request);
}

static size_t receive_ring_bytes(const struct queue_pair *pair) {
    return ring_size(pair->creation.cap.max_recv_wr) * sizeof(struct receive_request);
}

static void count_as_user(struct ibv_qp *pair, int change) {
    domain_of(pair->pd)->users += change;
    completion_queue_of(pair->send_cq)->users += change;
    completion_queue_of(pair->recv_cq)->users += change;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *domain, struct ibv_qp_init_attr *wanted) {
    struct ibv_context *context = domain->context;
    if (wanted->qp_type != IBV_QPT_RC || wanted->srq) {
        return refuse(EOPNOTSUPP);
    }
    if (!is_possible(&wanted->cap) || !belongs_to(wanted->send_cq, context) || !belongs_to(wanted->recv_cq, context)) {
        return refuse(EINVAL);
    }
    struct queue_pair *pair = fabric_allocate(sizeof *pair);
    pair->creation = *wanted;
    pair->requester.requests = fabric_allocate_pages(send_ring_bytes(pair));
    pair->responder.requests = fabric_allocate_pages(receive_ring_bytes(pair));
    lock_init(&pair->requester.lock);
    lock_init(&pair->responder.lock);
    lock_init(&pair->responder.post_lock);
    timer_add(&context_of(context)->timers, &pair->retry_timer, retry);
    timer_add(&context_of(context)->timers, &pair->fault_timer, report_fault);
    pair->verbs = (struct ibv_qp) {
        .context = context,
        .qp_context = wanted->qp_context,
        .pd = domain,
        .send_cq = wanted->send_cq,
        .recv_cq = wanted->recv_cq,
        .qp_num = table_add(&FABRIC->queue_pairs, pair),
        .qp_type = IBV_QPT_RC,
    };
    count_as_user(&pair->verbs, 1);
    return &pair->verbs;
}

int ibv_destroy_qp(struct ibv_qp *verbs) {
    struct queue_pair *pair = queue_pair_of(verbs);
    timer_remove(&pair->retry_timer);
    timer_remove(&pair->fault_timer);
    /* The lock waits for a message that is being delivered, and no later one is answered. */
    lock(&pair->responder.lock);
    pair->state = IBV_QPS_RESET;
    unlock(&pair->responder.lock);
    fabric_free_pages(pair->requester.requests, send_ring_bytes(pair));
    fabric_free_pages(pair->responder.requests, receive_ring_bytes(pair));
    count_as_user(verbs, -1);
    return 0;
}

int ibv_query_qp(struct ibv_qp *verbs, struct ibv_qp_attr *attributes, int mask, struct ibv_qp_init_attr *creation) {
    struct queue_pair *pair = queue_pair_of(verbs);
    *attributes = pair->attributes;
    attributes->qp_state = attributes->cur_qp_state = pair->state;
    attributes->cap = pair->creation.cap;
    *creation = pair->creation;
    return 0;
}

/* No queue pair has the extended interface. */
struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *pair) {
    return NULL;
}
