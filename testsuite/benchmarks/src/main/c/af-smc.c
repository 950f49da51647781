/* Preloaded, it makes a program's IPv4 stream sockets the kernel's SMC sockets. */
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int socket(int family, int type, int protocol) {
    int is_tcp = family == AF_INET && (type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM;
    return syscall(SYS_socket, is_tcp ? AF_SMC : family, type, is_tcp ? 0 : protocol);
}
