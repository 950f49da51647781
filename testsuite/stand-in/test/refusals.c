/* Calls that fail at once. */
#include <sys/mman.h>

#include "end.h"

TEST(states_come_in_order_and_need_their_attributes) {
    struct end end = new_end();
    end.attributes.ah_attr.grh.dgid = end.address.gid;
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTR, 0), EINVAL);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_INIT, IBV_QP_PORT), EINVAL);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_INIT, 0), 0);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTS, 0), EINVAL);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTR, IBV_QP_MIN_RNR_TIMER), EINVAL);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTR, 0), 0);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTS, IBV_QP_TIMEOUT), EINVAL);
    EXPECT_EQUAL(state_of(&end), IBV_QPS_RTR);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_ERR, 0), 0);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTS, 0), EINVAL);
}

TEST(a_path_needs_a_port_a_global_header_and_a_gid) {
    struct end end = new_end();
    end.attributes.port_num = 2;
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_INIT, 0), EINVAL);
    end.attributes.port_num = 1;
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_INIT, 0), 0);
    end.attributes.ah_attr.is_global = 0;
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTR, 0), EINVAL);
    end.attributes.ah_attr.is_global = 1;
    end.attributes.ah_attr.grh.sgid_index = 9;
    EXPECT(enter_state(&end, IBV_QPS_RTR, 0) != 0);
}

TEST(receives_need_init_and_sends_need_rts) {
    struct end end = new_end();
    struct ibv_sge segment = segment_of(end.local, 0, 8);
    end.attributes.ah_attr.grh.dgid = end.address.gid;
    EXPECT_EQUAL(post_receive(&end, segment), EINVAL);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_INIT, 0), 0);
    EXPECT_EQUAL(post_receive(&end, segment), 0);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTR, 0), 0);
    EXPECT_EQUAL(post_message(&end, segment, 0), EINVAL);
}

TEST(a_request_keeps_its_place_until_it_or_a_later_one_is_polled) {
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    struct ibv_sge source = segment_of(a.local, 0, 8), target = segment_of(b.local, 0, 8);
    for (int i = 1; i <= DEPTH; i++) {
        EXPECT_EQUAL(post_receive(&b, target), 0);
        EXPECT_EQUAL(post_message(&a, source, i == 2 ? IBV_SEND_SIGNALED : 0), 0);
    }
    EXPECT_EQUAL(post_message(&a, source, 0), ENOMEM);
    EXPECT_EQUAL(post_receive(&b, target), ENOMEM);

    await_completion(&a);
    for (int i = 0; i < 2; i++) {
        await_completion(&b);
        EXPECT_EQUAL(post_receive(&b, target), 0);
        EXPECT_EQUAL(post_message(&a, source, 0), 0);
    }
    EXPECT_EQUAL(post_message(&a, source, 0), ENOMEM);
    EXPECT_EQUAL(post_receive(&b, target), ENOMEM);
}

TEST(a_list_is_posted_up_to_the_request_that_is_refused) {
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    struct ibv_sge segments[3] = {segment_of(a.local, 0, 1), segment_of(a.local, 1, 1), segment_of(a.local, 2, 1)};
    struct ibv_send_wr good = {.opcode = IBV_WR_RDMA_WRITE, .send_flags = IBV_SEND_SIGNALED}, *refused;
    struct ibv_send_wr list[3] = {good, {.opcode = IBV_WR_SEND, .sg_list = segments, .num_sge = 3}, good};
    list[0].next = &list[1];
    list[1].next = &list[2];
    EXPECT_EQUAL(ibv_post_send(a.pair, list, &refused), EINVAL);
    EXPECT(refused == &list[1]);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_SUCCESS);
    EXPECT(!has_completion(&a));
}

TEST(too_many_bytes_inline_are_refused) {
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, INLINE_BYTES + 1), IBV_SEND_INLINE), EINVAL);
}

TEST(queues_stay_within_the_device) {
    struct end end = new_end(), other = new_end();
    struct ibv_device_attr most;
    EXPECT_EQUAL(ibv_query_device(end.context, &most), 0);
    EXPECT_REFUSED(ibv_create_cq(end.context, most.max_cqe + 1, NULL, NULL, 0), EINVAL);
    EXPECT_REFUSED(ibv_create_cq(end.context, 1, NULL, NULL, end.context->num_comp_vectors), EINVAL);

    struct ibv_qp_init_attr usual = usual_queue_pair(end.queue), wanted[] = {usual, usual, usual, usual, usual};
    wanted[0].cap.max_send_wr = most.max_qp_wr + 1;
    wanted[1].cap.max_recv_wr = most.max_qp_wr + 1;
    wanted[2].cap.max_send_sge = most.max_sge + 1;
    wanted[3].cap.max_inline_data = 1 << 20;
    wanted[4].recv_cq = other.queue;
    for (int i = 0; i < 5; i++) {
        EXPECT(!ibv_create_qp(end.domain, &wanted[i]));
    }
}

TEST(a_region_needs_memory_and_for_remote_writes_local_ones) {
    struct end end = new_end();
    EXPECT_REFUSED(new_region(end.domain, IBV_ACCESS_REMOTE_WRITE), EINVAL);
    void *memory = end.local->addr;
    EXPECT_EQUAL(ibv_dereg_mr(end.local), 0);
    munmap(memory, REGION_SIZE);
    EXPECT_REFUSED((ibv_reg_mr)(end.domain, memory, REGION_SIZE, 0), EFAULT);
}

TEST(nothing_is_destroyed_while_it_is_in_use) {
    struct end end = new_end();
    EXPECT_EQUAL(ibv_destroy_cq(end.queue), EBUSY);
    EXPECT_EQUAL(ibv_destroy_qp(end.pair), 0);
    EXPECT_EQUAL(ibv_destroy_comp_channel(end.channel), EBUSY);
    EXPECT_EQUAL(ibv_destroy_cq(end.queue), 0);
    EXPECT_EQUAL(ibv_destroy_comp_channel(end.channel), 0);
    EXPECT_EQUAL(ibv_dereg_mr(end.local), 0);
    EXPECT_EQUAL(ibv_dealloc_pd(end.domain), EBUSY);
    EXPECT_EQUAL(ibv_dereg_mr(end.ring), 0);
    EXPECT_EQUAL(ibv_dealloc_pd(end.domain), 0);
    EXPECT_EQUAL(ibv_close_device(end.context), 0);
}
