/* Completions, and the events that announce them. */
#include <fcntl.h>

#include "end.h"

/* How long a case waits for an event that must not come. */
enum { QUIET_MILLIS = 20 };

static void deliver(struct end *from, struct end *to, unsigned flags) {
    EXPECT_EQUAL(post_receive(to, segment_of(to->local, 0, 8)), 0);
    EXPECT_EQUAL(post_message(from, segment_of(from->local, 0, 8), flags | IBV_SEND_SIGNALED), 0);
    struct ibv_wc sent = await_completion(from);
    EXPECT(sent.status == IBV_WC_SUCCESS && sent.opcode == IBV_WC_SEND && sent.wr_id == SEND_ID);
}

TEST(the_error_state_flushes_what_is_posted_before_and_after) {
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    EXPECT_EQUAL(post_receive(&a, segment_of(a.local, 0, 8)), 0);
    EXPECT_EQUAL(enter_state(&a, IBV_QPS_ERR, 0), 0);
    EXPECT_EQUAL(post_receive(&a, segment_of(a.local, 0, 8)), 0);
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 8), 0), 0);
    long ids = 0;
    for (int i = 0; i < 3; i++) {
        struct ibv_wc completion = await_completion(&a);
        EXPECT(completion.status == IBV_WC_WR_FLUSH_ERR && completion.qp_num == a.pair->qp_num);
        ids += completion.wr_id;
    }
    EXPECT_EQUAL(ids, 2 * RECEIVE_ID + SEND_ID);
    EXPECT(!has_completion(&a));
}

TEST(an_arming_raises_one_event_for_a_later_completion) {
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    deliver(&a, &b, 0);
    EXPECT_EQUAL(ibv_req_notify_cq(b.queue, 0), 0);
    EXPECT(!has_event_within(b.channel->fd, QUIET_MILLIS));
    deliver(&a, &b, 0);
    await_completion_event(&b);
    deliver(&a, &b, 0);
    EXPECT(!has_event_within(b.channel->fd, QUIET_MILLIS));
}

TEST(an_arming_for_solicited_events_waits_for_one_or_for_a_failure) {
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    EXPECT_EQUAL(ibv_req_notify_cq(b.queue, 1), 0);
    deliver(&a, &b, 0);
    EXPECT(!has_event_within(b.channel->fd, QUIET_MILLIS));
    deliver(&a, &b, IBV_SEND_SOLICITED);
    await_completion_event(&b);

    EXPECT_EQUAL(ibv_req_notify_cq(b.queue, 1), 0);
    EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 8)), 0);
    EXPECT_EQUAL(enter_state(&b, IBV_QPS_ERR, 0), 0);
    await_completion_event(&b);
}

TEST(a_destroyed_queue_takes_its_events_with_it) {
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    EXPECT_EQUAL(ibv_req_notify_cq(b.queue, 0), 0);
    deliver(&a, &b, 0);
    EXPECT(has_event_within(b.channel->fd, -1));
    EXPECT_EQUAL(ibv_destroy_qp(b.pair), 0);
    EXPECT_EQUAL(ibv_destroy_cq(b.queue), 0);
    fcntl(b.channel->fd, F_SETFL, O_NONBLOCK);
    EXPECT_EQUAL(ibv_get_cq_event(b.channel, &(struct ibv_cq *) {NULL}, &(void *) {NULL}), -1);
    EXPECT_EQUAL(errno, EAGAIN);
}

TEST(a_queue_that_overruns_says_so_and_is_of_no_more_use) {
    struct end end = new_end();
    end.queue = ibv_create_cq(end.context, DEPTH - 1, NULL, NULL, 0);
    struct ibv_qp_init_attr wanted = usual_queue_pair(end.queue);
    end.pair = ibv_create_qp(end.domain, &wanted);
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_INIT, 0), 0);
    for (int i = 0; i < DEPTH; i++) {
        EXPECT_EQUAL(post_receive(&end, segment_of(end.local, 0, 8)), 0);
    }
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_ERR, 0), 0);
    struct ibv_async_event event = await_async_event(&end);
    EXPECT(event.event_type == IBV_EVENT_CQ_ERR && event.element.cq == end.queue);
    EXPECT(ibv_poll_cq(end.queue, 1, &(struct ibv_wc) {0}) < 0);
}
