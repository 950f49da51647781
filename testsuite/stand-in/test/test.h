/* Test cases, each of which runs in a process of its own. They use only the public verbs. */
#pragma once

#define TEST(name)                                                                  \
    static void name(void);                                                         \
    __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); } \
    static void name(void)

#define EXPECT_EQUAL(actual, expected) expect_equal((long) (actual), (long) (expected), #actual, __FILE__, __LINE__)
#define EXPECT(condition) EXPECT_EQUAL(!!(condition), 1)

/* For calls that return NULL and set errno. */
#define EXPECT_REFUSED(call, error) (EXPECT(!(call)), EXPECT_EQUAL(errno, error))

void add_test(const char *name, void (*run)(void));
void expect_equal(long actual, long expected, const char *what, const char *file, int line);
