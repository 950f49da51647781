/* A descriptor that holds events of one size: a device's asynchronous events, or those of a completion channel. */
#pragma once

#include <stddef.h>

/* Returns the descriptor, or -1. */
int events_open(void);

void events_add(int fd, const void *event, size_t size);

/* Returns 0 or -1. It waits for an event, unless the program has made the descriptor non-blocking. */
int events_take(int fd, void *event, size_t size);
