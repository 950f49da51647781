/* Peers that are late, wrongly addressed, paused or dead. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "end.h"

TEST(a_send_that_finds_no_receive_fails_and_flushes_what_follows) {
    struct end a = new_end(), b = new_end();
    a.attributes.rnr_retry = 2;
    connect_ends(&a, &b);
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 8), 0), 0);
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 8), 0), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_RNR_RETRY_EXC_ERR);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_WR_FLUSH_ERR);
    EXPECT_EQUAL(state_of(&b), IBV_QPS_RTS);
}

TEST(with_seven_rnr_retries_a_send_waits_and_a_write_waits_behind_it) {
    struct end a = new_end(), b = new_end();
    a.attributes.rnr_retry = 7;
    a.attributes.timeout = 18;
    connect_ends(&a, &b);
    bytes_of(a.local)[0] = 'a';
    EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 8), 0), 0);
    EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, 1), bytes_of(b.ring), b.ring->rkey), 0);
    usleep(20000); /* about 30 tries */
    EXPECT(!has_completion(&a) && bytes_of(b.ring)[0] == 0);
    EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 8)), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_SUCCESS);
    EXPECT_EQUAL(bytes_of(b.ring)[0], 'a');
}

TEST(a_request_is_sent_again_to_a_peer_that_was_not_ready) {
    struct end a = new_end(), b = new_end();
    a.attributes.timeout = 16;
    a.attributes.retry_cnt = 7;
    connect_to(&a, b.address);
    EXPECT_EQUAL(post_write(&a, (struct ibv_sge) {0}, NULL, 0), 0);
    EXPECT(!has_completion(&a));
    connect_to(&b, a.address);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_SUCCESS);
}

TEST(a_wrong_number_psn_or_gid_gets_no_answer) {
    for (int mistake = 0; mistake < 3; mistake++) {
        struct end a = new_end(), b = new_end();
        b.address.pair += mistake == 0 ? 1000 : 0;
        a.address.psn -= mistake == 1;
        b.address.gid.raw[15] += mistake == 2;
        connect_ends(&a, &b);
        EXPECT_EQUAL(probe(&a), IBV_WC_RETRY_EXC_ERR);
    }
}

TEST(ends_whose_mtus_differ_fail_at_the_first_long_message) {
    struct end a = new_end(), b = new_end();
    b.attributes.path_mtu = IBV_MTU_256;
    connect_ends(&a, &b);
    EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, 256), bytes_of(b.ring), b.ring->rkey), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_SUCCESS);
    EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, 2000), bytes_of(b.ring), b.ring->rkey), 0);
    EXPECT_EQUAL(await_completion(&a).status, IBV_WC_REM_INV_REQ_ERR);
}

TEST(a_queue_pair_that_is_stopped_or_destroyed_does_not_answer) {
    for (int destroy = 0; destroy < 2; destroy++) {
        struct end a = new_end(), b = new_end();
        connect_ends(&a, &b);
        EXPECT_EQUAL(destroy ? ibv_destroy_qp(b.pair) : enter_state(&b, IBV_QPS_ERR, 0), 0);
        EXPECT_EQUAL(probe(&a), IBV_WC_RETRY_EXC_ERR);
    }
}

static void connect_through(int socket, struct end *end) {
    struct address peer;
    EXPECT_EQUAL(write(socket, &end->address, sizeof peer), sizeof peer);
    EXPECT_EQUAL(read(socket, &peer, sizeof peer), sizeof peer);
    connect_to(end, peer);
}

TEST(a_paused_process_answers_and_a_dead_one_does_not) {
    int sockets[2];
    EXPECT_EQUAL(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets), 0);
    pid_t child = fork();
    struct end end = new_end();
    connect_through(sockets[child == 0], &end);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        raise(SIGSTOP);
    }
    EXPECT_EQUAL(waitpid(child, NULL, WUNTRACED), child);
    EXPECT_EQUAL(probe(&end), IBV_WC_SUCCESS);
    kill(child, SIGKILL);
    EXPECT_EQUAL(waitpid(child, NULL, 0), child);
    EXPECT_EQUAL(probe(&end), IBV_WC_RETRY_EXC_ERR);
}
