/* The program "stand-in-test". It runs the cases that its arguments name, or all, and fails if any does. */
#include "test.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEADLINE_SECONDS = 30 };

static struct test {
    const char *name;
    void (*run)(void);
} tests[128];
static int num_tests;

void add_test(const char *name, void (*run)(void)) {
    EXPECT(num_tests < (int) (sizeof tests / sizeof *tests));
    tests[num_tests++] = (struct test) {name, run};
}

void expect_equal(long actual, long expected, const char *what, const char *file, int line) {
    if (actual != expected) {
        fprintf(stderr, "%s:%d: %s is %ld, not %ld\n", basename(file), line, what, actual, expected);
        _exit(1);
    }
}

static bool passes(const struct test *test) {
    pid_t child = fork();
    if (child == 0) {
        alarm(DEADLINE_SECONDS);
        test->run();
        _exit(0);
    }
    int status;
    bool passed = waitpid(child, &status, 0) == child && status == 0;
    dprintf(STDOUT_FILENO, "%s %s\n", passed ? "ok" : "FAILED", test->name);
    return passed;
}

static bool is_named(const char *name, char **names) {
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names;
}

int main(int count, char **arguments) {
    int passed = 0, failed = 0;
    for (int i = 0; i < num_tests; i++) {
        if (count == 1 || is_named(tests[i].name, arguments + 1)) {
            *(passes(&tests[i]) ? &passed : &failed) += 1;
        }
    }
    return failed > 0 || passed == 0;
}
