#include "end.h"

#include <poll.h>
#include <sched.h>
#include <sys/mman.h>

/* On RoCE, that of IPv4. */
static struct ibv_gid_entry usual_gid(struct ibv_context *context) {
    struct ibv_gid_entry entries[16];
    ssize_t count = ibv_query_gid_table(context, entries, 16, 0), i = 0;
    while (i < count && entries[i].gid_type != IBV_GID_TYPE_IB && entries[i].gid.global.subnet_prefix != 0) {
        i++;
    }
    EXPECT(i < count);
    return entries[i];
}

struct end new_end(void) {
    return new_end_on(0);
}

struct end new_end_on(int device) {
    struct end end = {.context = ibv_open_device(ibv_get_device_list(NULL)[device])};
    EXPECT(end.context);
    EXPECT(end.domain = ibv_alloc_pd(end.context));
    EXPECT(end.channel = ibv_create_comp_channel(end.context));
    EXPECT(end.queue = ibv_create_cq(end.context, 2 * DEPTH, NULL, end.channel, 0));
    struct ibv_qp_init_attr wanted = usual_queue_pair(end.queue);
    EXPECT(end.pair = ibv_create_qp(end.domain, &wanted));
    EXPECT(end.local = new_region(end.domain, IBV_ACCESS_LOCAL_WRITE));
    EXPECT(end.ring = new_region(end.domain, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE));
    struct ibv_gid_entry gid = usual_gid(end.context);
    struct ibv_port_attr port;
    EXPECT_EQUAL(ibv_query_port(end.context, 1, &port), 0);
    end.address = (struct address) {gid.gid, port.lid, end.pair->qp_num, 7 * end.pair->qp_num};
    end.attributes = (struct ibv_qp_attr) {
        .port_num = 1,
        .qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
        .path_mtu = IBV_MTU_1024,
        .ah_attr = {.is_global = 1, .port_num = 1, .grh = {.sgid_index = gid.gid_index, .hop_limit = 1}},
        .min_rnr_timer = 12,
        .sq_psn = end.address.psn,
        .timeout = 8,
        .retry_cnt = 1,
    };
    return end;
}

int enter_state(struct end *end, enum ibv_qp_state state, int left_out) {
    static const int REQUIRED[IBV_QPS_ERR + 1] = {
        [IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
        [IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC
                        | IBV_QP_MIN_RNR_TIMER,
        [IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_TIMEOUT,
    };
    end->attributes.qp_state = state;
    return ibv_modify_qp(end->pair, &end->attributes, IBV_QP_STATE | (REQUIRED[state] & ~left_out));
}

void connect_to(struct end *end, struct address peer) {
    end->attributes.ah_attr.grh.dgid = peer.gid;
    end->attributes.ah_attr.dlid = peer.lid;
    end->attributes.dest_qp_num = peer.pair;
    end->attributes.rq_psn = peer.psn;
    EXPECT_EQUAL(enter_state(end, IBV_QPS_INIT, 0), 0);
    EXPECT_EQUAL(enter_state(end, IBV_QPS_RTR, 0), 0);
    EXPECT_EQUAL(enter_state(end, IBV_QPS_RTS, 0), 0);
}

void connect_ends(struct end *a, struct end *b) {
    connect_to(a, b->address);
    connect_to(b, a->address);
}

struct ibv_qp_init_attr usual_queue_pair(struct ibv_cq *queue) {
    return (struct ibv_qp_init_attr) {
        .send_cq = queue, .recv_cq = queue, .cap = {DEPTH, DEPTH, 2, 2, INLINE_BYTES}, .qp_type = IBV_QPT_RC};
}

struct ibv_mr *new_region(struct ibv_pd *domain, int access) {
    void *memory = mmap(NULL, REGION_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* The header's macro would call a function that the stand-in lacks, since the access is not a constant. */
    return (ibv_reg_mr)(domain, memory, REGION_SIZE, access);
}

char *bytes_of(const struct ibv_mr *region) {
    return region->addr;
}

struct ibv_sge segment_of(const struct ibv_mr *region, long offset, uint32_t length) {
    return (struct ibv_sge) {(uintptr_t) region->addr + offset, length, region->lkey};
}

int post_receive(struct end *end, struct ibv_sge segment) {
    struct ibv_recv_wr request = {.wr_id = RECEIVE_ID, .sg_list = &segment, .num_sge = 1}, *refused;
    return ibv_post_recv(end->pair, &request, &refused);
}

int post_message(struct end *end, struct ibv_sge segment, unsigned flags) {
    struct ibv_send_wr *refused, request = {
        .wr_id = SEND_ID, .sg_list = &segment, .num_sge = 1, .opcode = IBV_WR_SEND, .send_flags = flags};
    return ibv_post_send(end->pair, &request, &refused);
}

int post_write(struct end *end, struct ibv_sge segment, const void *target, uint32_t rkey) {
    struct ibv_send_wr *refused, request = {
        .wr_id = SEND_ID,
        .sg_list = &segment,
        .num_sge = segment.length > 0,
        .opcode = IBV_WR_RDMA_WRITE,
        .send_flags = IBV_SEND_SIGNALED,
        .wr.rdma = {(uintptr_t) target, rkey},
    };
    return ibv_post_send(end->pair, &request, &refused);
}

struct ibv_wc await_completion(struct end *end) {
    struct ibv_wc completion;
    int count;
    while ((count = ibv_poll_cq(end->queue, 1, &completion)) == 0) {
        sched_yield();
    }
    EXPECT_EQUAL(count, 1);
    return completion;
}

enum ibv_wc_status probe(struct end *end) {
    EXPECT_EQUAL(post_write(end, (struct ibv_sge) {0}, NULL, 0), 0);
    return await_completion(end).status;
}

bool has_completion(struct end *end) {
    return ibv_poll_cq(end->queue, 1, &(struct ibv_wc) {0}) != 0;
}

struct ibv_async_event await_async_event(struct end *end) {
    struct ibv_async_event event;
    EXPECT_EQUAL(ibv_get_async_event(end->context, &event), 0);
    ibv_ack_async_event(&event);
    return event;
}

void await_completion_event(struct end *end) {
    struct ibv_cq *queue;
    EXPECT_EQUAL(ibv_get_cq_event(end->channel, &queue, &(void *) {NULL}), 0);
    EXPECT(queue == end->queue);
    ibv_ack_cq_events(queue, 1);
}

bool has_event_within(int fd, int millis) {
    return poll(&(struct pollfd) {.fd = fd, .events = POLLIN}, 1, millis) > 0;
}

enum ibv_qp_state state_of(struct end *end) {
    struct ibv_qp_attr attributes;
    EXPECT_EQUAL(ibv_query_qp(end->pair, &attributes, IBV_QP_STATE, &(struct ibv_qp_init_attr) {0}), 0);
    return attributes.qp_state;
}
