/* The wire's delay and rate. A busy machine can make anything late, so this asserts only that nothing is early. */
#include <stdlib.h>
#include <time.h>

#include "end.h"

static long micros(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

TEST(a_message_takes_the_delay_and_its_acknowledgement_takes_it_again) {
    setenv("SMC_STAND_IN_DELAY_MICROS", "20000", 1);
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 8)), 0);
    long start = micros();
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 8), IBV_SEND_SIGNALED), 0);
    await_completion(&b);
    EXPECT(micros() - start >= 20000);
    await_completion(&a);
    EXPECT(micros() - start >= 40000);
}

TEST(an_arming_sees_a_message_that_is_already_on_the_wire) {
    setenv("SMC_STAND_IN_DELAY_MICROS", "20000", 1);
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 8)), 0);
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 8), 0), 0);
    EXPECT_EQUAL(ibv_req_notify_cq(b.queue, 0), 0);
    if (!has_completion(&b)) {
        await_completion_event(&b);
        EXPECT(has_completion(&b));
    }
}

TEST(a_message_waits_for_the_bytes_ahead_of_it) {
    setenv("SMC_STAND_IN_GBITS", "0.08", 1); /* 10 bytes in a microsecond */
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 8)), 0);
    long start = micros();
    for (int i = 0; i < 3; i++) {
        EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, 60000), bytes_of(b.ring), b.ring->rkey), 0);
    }
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 8), 0), 0);
    await_completion(&b);
    EXPECT(micros() - start >= 18000);
}
