#include "events.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fabric.h"

/* Unlike a pipe, a FIFO needs only one descriptor, and has a name by which tests can count those that are open. */
int events_open(void) {
    char path[64];
    snprintf(path, sizeof path, "/dev/stand-in/events-%d", gettid());
    if (mkfifo(path, 0600) != 0) {
        return -1;
    }
    int fd = open(path, O_RDWR | O_CLOEXEC);
    unlink(path);
    return fd;
}

void events_add(int fd, const void *event, size_t size) {
    if (write(fd, event, size) < 0) {
        give_up("an event cannot be stored: its descriptor was closed, or is never read");
    }
}

int events_take(int fd, void *event, size_t size) {
    return read(fd, event, size) < 0 ? -1 : 0;
}
