/* What a message must not cost, if profiles taken on the stand-in are to show the transport's own costs. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "end.h"

static long allocations;

/* These take the place of the C library's for the whole program, the stand-in included. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

void *malloc(size_t size) {
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    allocations++;
    return __libc_calloc(count, size);
}

/* From here on, any system call of this thread but the exit kills the process. */
static void forbid_system_calls(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    EXPECT_EQUAL(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    EXPECT_EQUAL(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog) {4, rules}), 0);
}

TEST(messages_make_no_system_call_and_allocate_nothing) {
    struct end a = new_end(), b = new_end();
    connect_ends(&a, &b);
    long before = allocations;
    EXPECT(before > 0);
    forbid_system_calls();
    for (int i = 0; i < 10000; i++) {
        EXPECT_EQUAL(post_receive(&b, segment_of(b.local, 0, 64)), 0);
        EXPECT_EQUAL(post_write(&a, segment_of(a.local, 0, 1000), bytes_of(b.ring), b.ring->rkey), 0);
        EXPECT_EQUAL(post_message(&a, segment_of(a.local, 0, 44), IBV_SEND_INLINE | IBV_SEND_SOLICITED), 0);
        EXPECT_EQUAL(await_completion(&a).status, IBV_WC_SUCCESS);
        EXPECT_EQUAL(await_completion(&b).status, IBV_WC_SUCCESS);
        EXPECT(!has_completion(&b));
    }
    EXPECT_EQUAL(allocations, before);
}
