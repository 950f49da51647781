/* A queue pair's states: RESET, INIT, RTR and RTS in that order, and ERR from any. It cannot go back, or be drained. */
#include "requester.h"
#include "responder.h"

enum { MAX_24_BITS = 0xFFFFFF };

static bool enter_init(struct queue_pair *pair, const struct ibv_qp_attr *given) {
    if (given->port_num != ONLY_PORT || given->pkey_index >= num_pkeys(pair->verbs.context)) {
        return false;
    }
    pair->attributes.port_num = given->port_num;
    pair->attributes.pkey_index = given->pkey_index;
    pair->attributes.qp_access_flags = given->qp_access_flags;
    return true;
}

static bool enter_rtr(struct queue_pair *pair, const struct ibv_qp_attr *given) {
    const struct ibv_ah_attr *path = &given->ah_attr;
    if (given->path_mtu < IBV_MTU_256 || given->path_mtu > IBV_MTU_4096 || given->dest_qp_num > MAX_24_BITS
        || given->min_rnr_timer > 31 || path->sl > 15
        || !port_address(pair->verbs.context, path, pair->attributes.pkey_index, &pair->address)) {
        return false;
    }
    pair->attributes.ah_attr = *path;
    pair->attributes.path_mtu = given->path_mtu;
    pair->attributes.dest_qp_num = given->dest_qp_num;
    pair->attributes.rq_psn = given->rq_psn & MAX_24_BITS;
    pair->attributes.min_rnr_timer = given->min_rnr_timer;
    return true;
}

static bool enter_rts(struct queue_pair *pair, const struct ibv_qp_attr *given) {
    if (given->timeout > 31 || given->retry_cnt > 7 || given->rnr_retry > 7) {
        return false;
    }
    pair->attributes.sq_psn = given->sq_psn & MAX_24_BITS;
    pair->attributes.timeout = given->timeout;
    pair->attributes.retry_cnt = given->retry_cnt;
    pair->attributes.rnr_retry = given->rnr_retry;
    return true;
}

/* The attributes are those that ibv_modify_qp(3) requires. No optional one is supported. */
static const struct transition {
    enum ibv_qp_state from, to;
    bool (*enter)(struct queue_pair *, const struct ibv_qp_attr *);
    int mask;
} TRANSITIONS[] = {
    {IBV_QPS_RESET, IBV_QPS_INIT, enter_init, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS},
    {IBV_QPS_INIT, IBV_QPS_RTR, enter_rtr,
     IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC
         | IBV_QP_MIN_RNR_TIMER},
    {IBV_QPS_RTR, IBV_QPS_RTS, enter_rts,
     IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT},
};

static bool advance(struct queue_pair *pair, const struct ibv_qp_attr *given, int mask) {
    for (size_t i = 0; i < sizeof TRANSITIONS / sizeof *TRANSITIONS; i++) {
        const struct transition *step = &TRANSITIONS[i];
        if (step->from == pair->state && step->to == given->qp_state && step->mask == mask
            && step->enter(pair, given)) {
            pair->state = step->to;
            return true;
        }
    }
    return false;
}

int ibv_modify_qp(struct ibv_qp *verbs, struct ibv_qp_attr *given, int mask) {
    struct queue_pair *pair = queue_pair_of(verbs);
    if (mask == IBV_QP_STATE && given->qp_state == IBV_QPS_ERR) {
        responder_stop(pair);
        requester_retry(pair);
    } else {
        lock(&pair->responder.lock);
        bool advanced = advance(pair, given, mask);
        unlock(&pair->responder.lock);
        if (!advanced) {
            return EINVAL;
        }
    }
    verbs->state = given->qp_state;
    return 0;
}
