/* Where bytes go, and the keys, bounds and domains that stop them. */
#include <string.h>

#include "end.h"

static struct end a, b;

static void set_up(void) {
    a = new_end();
    b = new_end();
    connect_ends(&a, &b);
    memset(bytes_of(a.local), 'a', REGION_SIZE);
}

static void expect_write_refused(const char *target, uint32_t rkey) {
    EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 8)), 0);
    EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, 8), target, rkey), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_REM_ACCESS_ERR);
    EXPECT_EQUAL(await_completion(&b).status, IBV_WC_WR_FLUSH_ERR);
    struct ibv_async_event event = await_async_event(&b);
    EXPECT(event.event_type == IBV_EVENT_QP_ACCESS_ERR && event.element.qp == b.pair);
    EXPECT(state_of(&a) == IBV_QPS_ERR && state_of(&b) == IBV_QPS_ERR);
}

static void expect_source_refused(struct ibv_sge source) {
    EXPECT_EQUAL(post_write(&a, source, bytes_of(b.ring), b.ring->rkey), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_LOC_PROT_ERR);
    EXPECT(state_of(&a) == IBV_QPS_ERR && state_of(&b) == IBV_QPS_RTS);
    EXPECT_EQUAL(bytes_of(b.ring)[0], 0);
}

TEST(a_write_may_fill_its_region_to_the_last_byte) {
    set_up();
    EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, REGION_SIZE - 1), bytes_of(b.ring) + 1, b.ring->rkey), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_SUCCESS);
    EXPECT(bytes_of(b.ring)[0] == 0 && memcmp(bytes_of(b.ring) + 1, bytes_of(a.local), REGION_SIZE - 1) == 0);
    EXPECT(!has_completion(&b));
}

TEST(a_write_past_the_end_changes_nothing) {
    set_up();
    expect_write_refused(bytes_of(b.ring) + REGION_SIZE - 7, b.ring->rkey);
    EXPECT_EQUAL(bytes_of(b.ring)[REGION_SIZE - 7], 0);
}

TEST(a_write_before_the_start_fails) {
    set_up();
    expect_write_refused(bytes_of(b.ring) - 1, b.ring->rkey);
}

TEST(a_write_needs_the_rkey) {
    set_up();
    expect_write_refused(bytes_of(b.ring), b.ring->rkey + 1);
}

TEST(a_write_needs_a_region_that_allows_it) {
    set_up();
    expect_write_refused(bytes_of(b.local), b.local->rkey);
}

TEST(a_write_cannot_reach_another_domain) {
    set_up();
    struct ibv_mr *other = new_region(ibv_alloc_pd(b.context), IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    expect_write_refused(bytes_of(other), other->rkey);
}

TEST(a_key_ends_with_its_region) {
    set_up();
    struct ibv_mr was = *b.ring;
    EXPECT_EQUAL(ibv_dereg_mr(b.ring), 0);
    expect_write_refused(was.addr, was.rkey);
}

TEST(a_write_needs_a_queue_pair_that_allows_it) {
    a = new_end();
    b = new_end();
    b.attributes.qp_access_flags = 0;
    connect_ends(&a, &b);
    EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, 8), bytes_of(b.ring), b.ring->rkey), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_REM_INV_REQ_ERR);
}

TEST(a_source_must_lie_in_its_region) {
    set_up();
    expect_source_refused(segment_of(a.local, REGION_SIZE - 7, 8));
}

TEST(a_source_must_be_of_the_same_domain) {
    set_up();
    expect_source_refused(segment_of(new_region(ibv_alloc_pd(a.context), 0), 0, 8));
}

TEST(an_empty_write_and_inline_bytes_need_no_key) {
    set_up();
    EXPECT_EQUAL(post_write(&a, (struct ibv_sge) {0}, NULL, 0), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_SUCCESS);
    EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 64)), 0);
    EXPECT_EQUAL(post_message(&a, (struct ibv_sge) {(uintptr_t) "inline", 6, 0}, IBV_SEND_INLINE), 0);
    EXPECT_EQUAL(await_completion(&b).byte_len, 6);
    EXPECT_EQUAL(strcmp(bytes_of(b.local), "inline"), 0);
}

TEST(a_message_is_gathered_and_scattered) {
    set_up();
    strcpy(bytes_of(a.local), "abcdefgh");
    struct ibv_sge from[] = {segment_of(a.local, 5, 3), segment_of(a.local, 0, 2)};
    struct ibv_sge to[] = {segment_of(b.local, 3, 2), segment_of(b.local, 0, 3)};
    struct ibv_recv_wr receive = {.sg_list = to, .num_sge = 2}, *refused_receive;
    struct ibv_send_wr send = {.sg_list = from, .num_sge = 2, .opcode = IBV_WR_SEND}, *refused_send;
    EXPECT_EQUAL(ibv_post_recv(b.pair, &receive, &refused_receive), 0);
    EXPECT_EQUAL(ibv_post_send(a.pair, &send, &refused_send), 0);
    EXPECT_EQUAL(await_completion(&b).byte_len, 5);
    EXPECT_EQUAL(strcmp(bytes_of(b.local), "habfg"), 0);
}

TEST(a_message_must_fit_its_receive) {
    set_up();
    EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 8)), 0);
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 9), 0), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_REM_INV_REQ_ERR);
    EXPECT_EQUAL(await_completion(&b).status, IBV_WC_LOC_LEN_ERR);
    EXPECT_EQUAL(bytes_of(b.local)[8], 0);
}

TEST(a_receive_needs_a_region_that_may_be_written) {
    set_up();
    EXPECT_EQUAL(post_receive(&b, segment_of(new_region(b.domain, 0), 0, 8)), 0);
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 8), 0), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_REM_OP_ERR);
    EXPECT_EQUAL(await_completion(&b).status, IBV_WC_LOC_PROT_ERR);
}

TEST(memory_may_be_registered_twice_and_keeps_its_bytes_throughout) {
    set_up();
    char *bytes = bytes_of(b.ring);
    strcpy(bytes, "0123");
    int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
    struct ibv_mr *part = (ibv_reg_mr)(b.domain, bytes + 1, 2, access);
    EXPECT_EQUAL(ibv_dereg_mr(b.ring), 0);
    EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, 2), bytes + 1, part->rkey), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_SUCCESS);
    EXPECT_EQUAL(ibv_dereg_mr(part), 0);
    EXPECT_EQUAL(strcmp(bytes, "0aa3"), 0);
    EXPECT((ibv_reg_mr)(b.domain, bytes, REGION_SIZE, access));
    EXPECT_EQUAL(strcmp(bytes, "0aa3"), 0);
}
