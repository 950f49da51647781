/*
 * The thread that does for an open device what an adapter does by itself: it raises events, and sends requests again.
 * It sleeps until a timer is due. Any process may set a timer, which then expires in the process that owns it.
 */
#pragma once

#include <semaphore.h>
#include <stdbool.h>
#include <sys/queue.h>

#include "fabric.h"

/* Times are nanoseconds of CLOCK_MONOTONIC. */
#define AT_ONCE 0
#define NEVER UINT64_MAX

struct timer {
    _Atomic uint64_t at;
    void (*expire)(struct timer *);
    struct timers *owner;
    LIST_ENTRY(timer) link;
};

struct timers {
    pthread_t thread;
    sem_t started;
    atomic_bool stopping;

    /* A futex, which is raised whenever the thread must look at its timers again. */
    atomic_uint changes;

    /* The lock guards the list, and is held while a timer expires. */
    pthread_mutex_t list_lock;
    LIST_HEAD(, timer) list;

    /* The thread holds this lock for all its life, so a peer can see the process's death without a system call. */
    OWN_LINE pthread_mutex_t life;
    atomic_bool ended;
};

uint64_t now(void);

/* Returns 0 or an error number. */
int timers_start(struct timers *timers);
void timers_stop(struct timers *timers);

/* False once they have been stopped or their process has died, but not while it is paused. Any process. */
bool timers_are_alive(struct timers *timers);

void timer_add(struct timers *timers, struct timer *timer, void (*expire)(struct timer *));

/* Once this returns, the timer is not expiring and never will. */
void timer_remove(struct timer *timer);

/* Has the timer expire at this time, unless it is set for an earlier one. Any process. */
void timer_set(struct timer *timer, uint64_t at);
