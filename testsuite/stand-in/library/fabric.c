#include "fabric.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* The script "run" makes a file of this size. */
static const size_t FABRIC_SIZE = 1ULL << 40;

int fabric_open(const char *path) {
    static pthread_mutex_t mapping = PTHREAD_MUTEX_INITIALIZER;
    static bool mapped;

    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || (size_t) file.st_size != FABRIC_SIZE) {
        give_up("there is no fabric; start the program with testsuite/stand-in/run");
    }
    int fd = open(path, O_RDWR | O_CLOEXEC);
    lock(&mapping);
    if (fd >= 0 && !mapped) {
        if (mmap(FABRIC, FABRIC_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, fd, 0) != FABRIC) {
            give_up("the fabric cannot be mapped; it needs 1 TiB of a 47-bit address space");
        }
        madvise(FABRIC, FABRIC_SIZE, MADV_DONTDUMP);
        mapped = true;
    }
    unlock(&mapping);
    return fd;
}

static void *allocate(size_t size, size_t alignment) {
    size_t used = FABRIC->allocated, start, end;
    do {
        start = roundup(MAX(used, sizeof *FABRIC), alignment);
        end = start + roundup(size, alignment);
    } while (!atomic_compare_exchange_weak(&FABRIC->allocated, &used, end));
    if (end > FABRIC_SIZE) {
        give_up("the fabric's addresses are used up");
    }
    return (char *) FABRIC + start;
}

void *fabric_allocate(size_t size) {
    return allocate(size, 64);
}

void *fabric_allocate_pages(size_t size) {
    return allocate(size, getpagesize());
}

void fabric_free_pages(void *pages, size_t size) {
    madvise(pages, size, MADV_REMOVE);
}

off_t fabric_offset(const void *pointer) {
    return (const char *) pointer - (const char *) FABRIC;
}

uint32_t table_add(struct table *table, void *object) {
    uint32_t number = FIRST_NUMBER + table->count++;
    if (number >= sizeof table->objects / sizeof *table->objects) {
        give_up("the fabric's numbers are used up");
    }
    table->objects[number] = object;
    return number;
}

void *table_find(struct table *table, uint32_t number) {
    return number < FIRST_NUMBER + table->count ? table->objects[number] : NULL;
}

void lock_init(pthread_mutex_t *mutex) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
}

void lock(pthread_mutex_t *mutex) {
    /* Each change under such a lock takes effect by one store, so a holder that died has left nothing half done. */
    if (pthread_mutex_lock(mutex) == EOWNERDEAD) {
        pthread_mutex_consistent(mutex);
    }
}

void unlock(pthread_mutex_t *mutex) {
    pthread_mutex_unlock(mutex);
}

void *refuse(int error) {
    errno = error;
    return NULL;
}

void give_up(const char *problem) {
    fprintf(stderr, "stand-in for libibverbs: %s\n", problem);
    abort();
}
