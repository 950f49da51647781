/*
 * The engine's Linux calls. Each function makes one call and returns its result, or -errno. Decisions belong to the
 * Java side: see Syscalls.java for the contracts.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <stdint.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io_nettysmc_engine_linux_Syscalls.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* JNI fixes the first two of every function. */

#define SYSCALL(type, name, ...) \
    JNIEXPORT type JNICALL Java_io_nettysmc_engine_linux_Syscalls_##name(JNIEnv *env, jclass cls, ##__VA_ARGS__)
#define POINTER(address) ((void *) (intptr_t) (address))
#define RETURN_RESULT(call)                           \
    long result;                                      \
    do {                                              \
        result = (call);                              \
    } while (result == -1 && errno == EINTR);         \
    return result == -1 ? -errno : result
/* A timed wait is not repeated, since frequent signals, such as a profiler's, would then keep it from ever ending. */
#define RETURN_WAIT(call) \
    int result = (call);  \
    return result != -1 ? result : errno == EINTR ? 0 : -errno

/* Binding: see NativeLibraries.java */

static jboolean bind_method(JNIEnv *env, jclass cls, jstring file, jstring symbol, jclass owner, jstring name,
                            jstring descriptor) {
    jstring strings[] = {file, symbol, name, descriptor};
    char text[4][PATH_MAX] = {0};
    for (int i = 0; i < 4 && (*env)->GetStringUTFLength(env, strings[i]) < PATH_MAX; i++) {
        (*env)->GetStringUTFRegion(env, strings[i], 0, (*env)->GetStringLength(env, strings[i]), text[i]);
    }
    void *library = dlopen(text[0], RTLD_NOW | RTLD_NOLOAD);
    if (!library) {
        return JNI_FALSE;
    }
    JNINativeMethod method = {text[2], text[3], dlsym(library, text[1])};
    dlclose(library);
    return method.fnPtr && (*env)->RegisterNatives(env, owner, &method, 1) == JNI_OK;
}

/* This file's name ends with '@' and the name that NativeLibraries has after any relocation. */
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    Dl_info own;
    if ((*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8) != JNI_OK || !dladdr((void *) bind_method, &own)) {
        return JNI_ERR;
    }
    const char *suffix = strrchr(own.dli_fname, '@');
    char name[NAME_MAX + 1] = {0};
    for (int i = 0; suffix && suffix[i + 1] && i < NAME_MAX; i++) {
        name[i] = suffix[i + 1] == '.' ? '/' : suffix[i + 1];
    }
    JNINativeMethod method = {
        "bind", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)Z",
        (void *) bind_method};
    jclass owner = (*env)->FindClass(env, name);
    return owner && (*env)->RegisterNatives(env, owner, &method, 1) == JNI_OK ? JNI_VERSION_1_8 : JNI_ERR;
}

/* Sockets */

SYSCALL(jint, socket, jint domain, jint type, jint protocol) {
    RETURN_RESULT(socket(domain, type | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol));
}

SYSCALL(jint, bind, jint fd, jlong address, jint length) {
    RETURN_RESULT(bind(fd, (struct sockaddr *) POINTER(address), length));
}

SYSCALL(jint, connect, jint fd, jlong address, jint length) {
    RETURN_RESULT(connect(fd, (struct sockaddr *) POINTER(address), length));
}

SYSCALL(jint, listen, jint fd, jint backlog) {
    RETURN_RESULT(listen(fd, backlog));
}

SYSCALL(jint, accept, jint fd, jlong address, jint capacity) {
    socklen_t length = capacity;
    RETURN_RESULT(accept4(fd, (struct sockaddr *) POINTER(address), &length, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

SYSCALL(jint, getsockname, jint fd, jlong address, jint capacity) {
    socklen_t length = capacity;
    RETURN_RESULT(getsockname(fd, (struct sockaddr *) POINTER(address), &length));
}

SYSCALL(jint, getpeername, jint fd, jlong address, jint capacity) {
    socklen_t length = capacity;
    RETURN_RESULT(getpeername(fd, (struct sockaddr *) POINTER(address), &length) == 0 ? (long) length : -1);
}

SYSCALL(jint, send, jint fd, jlong buffer, jint length) {
    RETURN_RESULT(send(fd, POINTER(buffer), length, MSG_DONTWAIT | MSG_NOSIGNAL));
}

SYSCALL(jint, recv, jint fd, jlong buffer, jint length, jint flags) {
    RETURN_RESULT(recv(fd, POINTER(buffer), length, flags | MSG_DONTWAIT));
}

SYSCALL(jlong, writev, jint fd, jlong iovecs, jint count) {
    RETURN_RESULT(writev(fd, POINTER(iovecs), count));
}

SYSCALL(jint, sendmsg, jint fd, jlong message) {
    RETURN_RESULT(sendmsg(fd, POINTER(message), MSG_DONTWAIT | MSG_NOSIGNAL));
}

SYSCALL(jint, recvmsg, jint fd, jlong message, jint flags) {
    RETURN_RESULT(recvmsg(fd, POINTER(message), flags | MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
}

SYSCALL(jint, shutdown, jint fd, jint how) {
    RETURN_RESULT(shutdown(fd, how));
}

SYSCALL(jint, setsockopt, jint fd, jint level, jint name, jint value) {
    RETURN_RESULT(setsockopt(fd, level, name, &value, sizeof value));
}

SYSCALL(jint, setsockoptBytes, jint fd, jint level, jint name, jlong value, jint length) {
    RETURN_RESULT(setsockopt(fd, level, name, POINTER(value), length));
}

SYSCALL(jint, getsockopt, jint fd, jint level, jint name, jlong value, jint capacity) {
    socklen_t length = capacity;
    RETURN_RESULT(getsockopt(fd, level, name, POINTER(value), &length));
}

/* Waiting */

SYSCALL(jint, poll, jint fd, jint events, jint millis) {
    struct pollfd entry = {.fd = fd, .events = events};
    RETURN_RESULT(poll(&entry, 1, millis) == -1 ? -1 : entry.revents);
}

SYSCALL(jint, awaitReadable, jint fd, jint nanos) {
    struct pollfd entry = {.fd = fd, .events = POLLIN};
    struct timespec time = {.tv_nsec = nanos};
    RETURN_WAIT(ppoll(&entry, 1, &time, NULL));
}

SYSCALL(jint, prctl, jint option, jlong value) {
    RETURN_RESULT(prctl(option, value, 0L, 0L, 0L));
}

SYSCALL(jint, epollCreate) {
    RETURN_RESULT(epoll_create1(EPOLL_CLOEXEC));
}

SYSCALL(jint, epollCtl, jint epoll, jint operation, jint fd, jint events, jlong data) {
    struct epoll_event event = {.events = events, .data.u64 = data};
    RETURN_RESULT(epoll_ctl(epoll, operation, fd, &event));
}

SYSCALL(jint, epollWait, jint epoll, jlong events, jint capacity, jint millis) {
    RETURN_WAIT(epoll_wait(epoll, POINTER(events), capacity, millis));
}

SYSCALL(jint, epollEventSize) {
    return sizeof(struct epoll_event);
}

SYSCALL(jint, eventfd) {
    RETURN_RESULT(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC));
}

/* Descriptors, files and memory */

SYSCALL(jint, ioctlInt, jint fd, jint request) {
    int value;
    return ioctl(fd, request, &value) == -1 ? -errno : value;
}

SYSCALL(jint, fcntl, jint fd, jint command, jint argument) {
    RETURN_RESULT(fcntl(fd, command, argument));
}

SYSCALL(jint, close, jint fd) {
    return close(fd) == -1 ? -errno : 0; /* Never retried: Linux frees the number even on EINTR. */
}

SYSCALL(jlong, fileLimit) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == -1 ? -errno : (jlong) limit.rlim_cur;
}

SYSCALL(jint, geteuid) {
    return (jint) geteuid();
}

SYSCALL(jint, getrandom, jlong buffer, jint length) {
    RETURN_RESULT(syscall(SYS_getrandom, POINTER(buffer), length, 0)); /* The wrapper would need glibc 2.25. */
}

SYSCALL(jlong, involuntarySwitches) {
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) < 0 ? -errno : usage.ru_nivcsw;
}

SYSCALL(jint, schedYield) {
    RETURN_RESULT(sched_yield());
}

SYSCALL(jint, memfdCreate, jint flags) {
    RETURN_RESULT(syscall(SYS_memfd_create, "netty-smc", flags)); /* The wrapper would need glibc 2.27. */
}

SYSCALL(jint, ftruncate, jint fd, jlong length) {
    RETURN_RESULT(ftruncate(fd, length));
}

SYSCALL(jlong, fileSize, jint fd) {
    RETURN_RESULT(lseek(fd, 0, SEEK_END)); /* fstat would need glibc 2.33. */
}

SYSCALL(jint, openPath, jlong path) {
    RETURN_RESULT(open(POINTER(path), O_PATH | O_NOFOLLOW | O_CLOEXEC));
}

SYSCALL(jint, openForReading, jlong path) {
    RETURN_RESULT(open(POINTER(path), O_RDONLY | O_CLOEXEC));
}

SYSCALL(jint, setns, jint fd, jint type) {
    RETURN_RESULT(syscall(SYS_setns, fd, type));
}

SYSCALL(jint, unlink, jlong path) {
    RETURN_RESULT(unlink(POINTER(path)));
}

SYSCALL(jlong, fileSystemType, jint fd) {
    struct statfs info;
    return fstatfs(fd, &info) == -1 ? -errno : (jlong) info.f_type;
}

SYSCALL(jlong, mmap, jint length, jint flags, jint fd) {
    RETURN_RESULT((intptr_t) mmap(NULL, length, PROT_READ | PROT_WRITE, flags, fd, 0));
}

SYSCALL(jint, munmap, jlong address, jint length) {
    RETURN_RESULT(munmap(POINTER(address), length));
}

SYSCALL(jint, madvise, jlong address, jlong length, jint advice) {
    RETURN_RESULT(madvise(POINTER(address), length, advice));
}

SYSCALL(jint, pageSize) {
    return getpagesize();
}

SYSCALL(jlong, sendfile, jint socket, jint file, jlong position, jlong length) {
    off_t offset = position;
    RETURN_RESULT(sendfile(socket, file, &offset, length));
}

SYSCALL(jint, read, jint fd, jlong buffer, jint length) {
    RETURN_RESULT(read(fd, POINTER(buffer), length));
}

SYSCALL(jint, write, jint fd, jlong buffer, jint length) {
    RETURN_RESULT(write(fd, POINTER(buffer), length));
}

SYSCALL(jint, pread, jint fd, jlong buffer, jint length, jlong position) {
    RETURN_RESULT(pread(fd, POINTER(buffer), length, position));
}

SYSCALL(jstring, strerror, jint error) {
    return (*env)->NewStringUTF(env, strerror(error));
}

/* What only JNI can reach */

SYSCALL(jobject, wrap, jlong address, jint length) {
    return (*env)->NewDirectByteBuffer(env, POINTER(address), length);
}

SYSCALL(jlong, addressOf, jobject buffer) {
    return (intptr_t) (*env)->GetDirectBufferAddress(env, buffer);
}

SYSCALL(jlong, fieldId, jobject field) {
    return (intptr_t) (*env)->FromReflectedField(env, field);
}

SYSCALL(jobject, getObjectField, jobject owner, jlong field) {
    return (*env)->GetObjectField(env, owner, POINTER(field));
}

SYSCALL(jint, getIntField, jobject owner, jlong field) {
    return (*env)->GetIntField(env, owner, POINTER(field));
}

SYSCALL(void, setLongField, jobject owner, jlong field, jlong value) {
    (*env)->SetLongField(env, owner, POINTER(field), value);
}
