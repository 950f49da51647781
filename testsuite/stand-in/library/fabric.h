/*
 * The memory that all processes on the stand-in share: one sparse file, which starts as zeros. Each process maps it at
 * the same address, so a pointer into it is valid in all of them.
 *
 * No address or number is ever given out twice, and an object is never freed, only its pages of bulk data. So a peer
 * that holds a stale pointer finds an object that says that it has been destroyed.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Starts a cache line, to keep what one process writes away from what another does. */
#define OWN_LINE _Alignas(64)
#define CONTAINER(pointer, type, member) ((type *) ((char *) (pointer) - offsetof(type, member)))

/* Objects by their 24-bit number. */
struct table {
    atomic_uint count;
    void *_Atomic objects[1 << 24];
};

struct fabric {
    atomic_size_t allocated;
    struct table queue_pairs;
    struct table regions;
};

#define FABRIC ((struct fabric *) 0x300000000000)

/* Opens the fabric by one of its names, and maps it unless that is done. Returns the descriptor, or -1. */
int fabric_open(const char *path);

/* Both return zeroed memory. */
void *fabric_allocate(size_t size);
void *fabric_allocate_pages(size_t size);
void fabric_free_pages(void *pages, size_t size);
off_t fabric_offset(const void *pointer);

/* Numbers start at FIRST_NUMBER, since the lowest queue pairs are reserved. */
enum { FIRST_NUMBER = 2 };
uint32_t table_add(struct table *table, void *object);
void *table_find(struct table *table, uint32_t number);

/* A lock that any process may take, and that its holder's death releases. */
void lock_init(pthread_mutex_t *mutex);
void lock(pthread_mutex_t *mutex);
void unlock(pthread_mutex_t *mutex);

/* Sets errno and returns NULL, as a call that makes an object does when it fails. */
void *refuse(int error);

/* Ends the process, for a fault of the stand-in or its set-up that must not pass for a fault of a device. */
_Noreturn void give_up(const char *problem);
