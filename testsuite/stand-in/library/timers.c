#include "timers.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const uint64_t SECOND = 1000000000;

uint64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void wake(struct timers *timers) {
    timers->changes++;
    syscall(SYS_futex, &timers->changes, FUTEX_WAKE, 1);
}

/* Returns at once if there has been a change since the caller read "changes". */
static void sleep_until(struct timers *timers, unsigned changes, uint64_t at) {
    struct timespec limit = {.tv_sec = at / SECOND, .tv_nsec = at % SECOND};
    syscall(SYS_futex, &timers->changes, FUTEX_WAIT_BITSET, changes, at == NEVER ? NULL : &limit, NULL,
            FUTEX_BITSET_MATCH_ANY);
}

/* Returns the time of the next timer. */
static uint64_t expire_those_due(struct timers *timers) {
    uint64_t time = now(), next = NEVER;
    struct timer *timer;
    lock(&timers->list_lock);
    LIST_FOREACH(timer, &timers->list, link) {
        uint64_t at = timer->at;
        if (at <= time) {
            timer->at = NEVER;
            timer->expire(timer);
        } else {
            next = MIN(next, at);
        }
    }
    unlock(&timers->list_lock);
    return next;
}

static void *run(void *argument) {
    struct timers *timers = argument;
    prctl(PR_SET_NAME, "stand-in");
    prctl(PR_SET_TIMERSLACK, 1UL); /* The default would add 50 microseconds to a delayed event. */
    lock(&timers->life);
    sem_post(&timers->started);
    for (unsigned changes = timers->changes; !timers->stopping; changes = timers->changes) {
        sleep_until(timers, changes, expire_those_due(timers));
    }
    unlock(&timers->life);
    return NULL;
}

int timers_start(struct timers *timers) {
    lock_init(&timers->list_lock);
    lock_init(&timers->life);
    sem_init(&timers->started, 0, 0);

    /* The thread inherits a full mask, so that it takes none of the program's signals. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&timers->thread, NULL, run, timers);
    while (error == 0 && sem_wait(&timers->started) != 0) {}
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

void timers_stop(struct timers *timers) {
    timers->stopping = true;
    wake(timers);
    pthread_join(timers->thread, NULL);
}

bool timers_are_alive(struct timers *timers) {
    if (!timers->ended && pthread_mutex_trylock(&timers->life) != EBUSY) {
        timers->ended = true;
        unlock(&timers->life);
    }
    return !timers->ended;
}

void timer_add(struct timers *timers, struct timer *timer, void (*expire)(struct timer *)) {
    timer->at = NEVER;
    timer->expire = expire;
    timer->owner = timers;
    lock(&timers->list_lock);
    LIST_INSERT_HEAD(&timers->list, timer, link);
    unlock(&timers->list_lock);
}

void timer_remove(struct timer *timer) {
    lock(&timer->owner->list_lock);
    LIST_REMOVE(timer, link);
    unlock(&timer->owner->list_lock);
}

void timer_set(struct timer *timer, uint64_t at) {
    for (uint64_t before = timer->at; at < before;) {
        if (atomic_compare_exchange_weak(&timer->at, &before, at)) {
            wake(timer->owner);
            return;
        }
    }
}
