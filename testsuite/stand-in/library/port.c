/* A device's one port. It is always active, and its RoCE v2 GIDs are the addresses of the device's interface. */
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>

#include "context.h"

enum { MAX_GIDS = 16 };

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *compatible) {
    if (port != ONLY_PORT) {
        return EINVAL;
    }
    struct ibv_port_attr *attributes = (struct ibv_port_attr *) compatible;
    memset(attributes, 0, offsetof(struct ibv_port_attr, flags)); /* An old caller's structure ends there. */
    attributes->state = IBV_PORT_ACTIVE;
    attributes->max_mtu = attributes->active_mtu = IBV_MTU_4096;
    attributes->gid_tbl_len = MAX_GIDS;
    attributes->pkey_tbl_len = 1;
    attributes->max_msg_sz = MAX_MESSAGE;
    attributes->link_layer = IBV_LINK_LAYER_ETHERNET;
    return 0;
}

/* Returns false unless it is an IP address. IPv4 takes its mapped form. */
static bool to_gid(const struct sockaddr *address, union ibv_gid *gid) {
    if (address && address->sa_family == AF_INET) {
        *gid = (union ibv_gid) {.raw = {[10] = 0xFF, [11] = 0xFF}};
        memcpy(gid->raw + 12, &((const struct sockaddr_in *) address)->sin_addr, 4);
        return true;
    }
    if (address && address->sa_family == AF_INET6) {
        memcpy(gid->raw, &((const struct sockaddr_in6 *) address)->sin6_addr, sizeof gid->raw);
        return true;
    }
    return false;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries, size_t capacity,
                             uint32_t flags, size_t entry_size) {
    const char *interface = CONTAINER(context->device, struct device, verbs)->interface;
    struct ifaddrs *all;
    if (flags != 0 || entry_size != sizeof *entries) {
        return -EINVAL;
    }
    if (getifaddrs(&all) != 0) {
        return -errno;
    }
    size_t count = 0;
    for (struct ifaddrs *each = all; each; each = each->ifa_next) {
        union ibv_gid gid;
        if (strcmp(each->ifa_name, interface) == 0 && to_gid(each->ifa_addr, &gid)) {
            if (count < capacity) {
                entries[count] = (struct ibv_gid_entry) {
                    gid, count, ONLY_PORT, IBV_GID_TYPE_ROCE_V2, if_nametoindex(interface)};
            }
            count++;
        }
    }
    freeifaddrs(all);
    return count <= capacity ? (ssize_t) count : -EINVAL;
}

int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid) {
    struct ibv_gid_entry entries[MAX_GIDS];
    if (port != ONLY_PORT || index < 0 || index >= ibv_query_gid_table(context, entries, MAX_GIDS, 0)) {
        errno = EINVAL;
        return -1;
    }
    *gid = entries[index].gid;
    return 0;
}
