#include "pinning.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "fabric.h"

struct range {
    char *start;
    size_t size;
    char *in_fabric;
    unsigned users;
};

/* This process's pinned ranges, as a tree for tsearch. */
static void *pinned;
static pthread_mutex_t pinned_lock = PTHREAD_MUTEX_INITIALIZER;

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right) {
    const struct range *a = left, *b = right;
    return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start ? 1 : 0;
}

static struct range pages_of(void *address, size_t length) {
    size_t page = getpagesize(), before = (uintptr_t) address % page;
    return (struct range) {.start = (char *) address - before, .size = roundup(before + length, page)};
}

static void map_over(int fd, const struct range *range, int sharing) {
    off_t offset = fabric_offset(range->in_fabric);
    if (mmap(range->start, range->size, PROT_READ | PROT_WRITE, sharing | MAP_FIXED, fd, offset) == MAP_FAILED) {
        give_up("registered memory cannot be mapped anew");
    }
}

static struct range *share(int fd, struct range pages) {
    struct range *range = malloc(sizeof *range);
    if (!range) {
        give_up("the heap is full");
    }
    *range = pages;
    range->in_fabric = memcpy(fabric_allocate_pages(pages.size), pages.start, pages.size);
    map_over(fd, range, MAP_SHARED);
    tsearch(range, &pinned, compare);
    return range;
}

/* A write to each page of a private mapping copies it, so another thread's writes meanwhile are not lost. */
static void make_private(int fd, struct range *range) {
    map_over(fd, range, MAP_PRIVATE);
    for (size_t at = 0; at < range->size; at += getpagesize()) {
        atomic_fetch_add((volatile atomic_char *) (range->start + at), 0);
    }
    fabric_free_pages(range->in_fabric, range->size);
    tdelete(range, &pinned, compare);
    free(range);
}

char *pin(int fd, void *address, size_t length) {
    struct range pages = pages_of(address, length);
    if (msync(pages.start, pages.size, MS_ASYNC) != 0) {
        return refuse(EFAULT); /* Some of it is not mapped. */
    }
    lock(&pinned_lock);
    struct range **found = tfind(&pages, &pinned, compare);
    struct range *range = found ? *found : share(fd, pages);
    if (pages.start < range->start || pages.start + pages.size > range->start + range->size) {
        give_up("a region must lie inside an earlier one, or share no page with it");
    }
    range->users++;
    unlock(&pinned_lock);
    return range->in_fabric + ((char *) address - range->start);
}

void unpin(int fd, void *address, size_t length) {
    struct range pages = pages_of(address, length);
    lock(&pinned_lock);
    struct range *range = *(struct range **) tfind(&pages, &pinned, compare);
    if (--range->users == 0) {
        make_private(fd, range);
    }
    unlock(&pinned_lock);
}
