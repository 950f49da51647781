/*
 * The Linux calls that neither the JDK nor Netty exposes. Each function makes one call and returns its result, or
 * -errno. Decisions belong to the Java side: see Syscalls.java for the contracts.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "io_nettysmc_engine_linux_Syscalls.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* JNI fixes the first two of every function. */

#define SYSCALL(type, name, ...) \
    JNIEXPORT type JNICALL Java_io_nettysmc_engine_linux_Syscalls_##name(JNIEnv *env, jclass cls, __VA_ARGS__)
#define POINTER(address) ((void *) (intptr_t) (address))
#define RETURN_RESULT(call)                           \
    long result;                                      \
    do {                                              \
        result = (call);                              \
    } while (result == -1 && errno == EINTR);         \
    return result == -1 ? -errno : result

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

SYSCALL(jint, accept, jint fd) {
    RETURN_RESULT(accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

SYSCALL(jint, send, jint fd, jlong buffer, jint length) {
    RETURN_RESULT(send(fd, POINTER(buffer), length, MSG_DONTWAIT | MSG_NOSIGNAL));
}

SYSCALL(jint, recv, jint fd, jlong buffer, jint length, jint flags) {
    RETURN_RESULT(recv(fd, POINTER(buffer), length, flags | MSG_DONTWAIT));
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

SYSCALL(jint, getsockopt, jint fd, jint level, jint name, jlong value, jint capacity) {
    socklen_t length = capacity;
    RETURN_RESULT(getsockopt(fd, level, name, POINTER(value), &length));
}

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

SYSCALL(jint, memfdCreate, jint flags) {
    RETURN_RESULT(syscall(SYS_memfd_create, "netty-smc", flags)); /* The wrapper would need glibc 2.27. */
}

SYSCALL(jint, ftruncate, jint fd, jlong length) {
    RETURN_RESULT(ftruncate(fd, length));
}

SYSCALL(jlong, fileSize, jint fd) {
    RETURN_RESULT(lseek(fd, 0, SEEK_END)); /* fstat would need glibc 2.33. */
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

SYSCALL(jobject, wrap, jlong address, jint length) {
    return (*env)->NewDirectByteBuffer(env, POINTER(address), length);
}

SYSCALL(jlong, sendfile, jint socket, jint file, jlong position, jlong length) {
    off_t offset = position;
    RETURN_RESULT(sendfile(socket, file, &offset, length));
}

static jfieldID field(JNIEnv *env, jobject object, const char *name, const char *type) {
    return (*env)->GetFieldID(env, (*env)->GetObjectClass(env, object), name, type);
}

SYSCALL(jint, descriptorOf, jobject channel) {
    jfieldID outer = field(env, channel, "fd", "Ljava/io/FileDescriptor;");
    if (outer == NULL) {
        return -EBADF;
    }
    jobject descriptor = (*env)->GetObjectField(env, channel, outer);
    jfieldID inner = field(env, descriptor, "fd", "I");
    return inner == NULL ? -EBADF : (*env)->GetIntField(env, descriptor, inner);
}

SYSCALL(void, setTransferred, jobject region, jlong transferred) {
    jfieldID id = field(env, region, "transferred", "J");
    if (id != NULL) {
        (*env)->SetLongField(env, region, id, transferred);
    }
}
