/*
 * A device's one port, which is always active. On RoCE v2 its GIDs are the addresses of the device's interface. With
 * SMC_STAND_IN_INFINIBAND it has one GID, a LID, and a table of partitions.
 */
#include <endian.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

#include "context.h"

enum { MAX_GIDS = 16, FULL_MEMBER = 0x8000 };

/* The interfaces are in partition 1. Only its entry as a full member lets two such ports talk. */
static const uint16_t INFINIBAND_PKEYS[] = {0x7FFF, 0x0001, 0x8001, 0x0002, 0x8003};
static const uint16_t ROCE_PKEY = 0xFFFF;

/* Returns NULL on RoCE. */
static const struct infiniband *infiniband_of(struct ibv_context *context) {
    return getenv("SMC_STAND_IN_INFINIBAND") ? &CONTAINER(context->device, struct device, verbs)->infiniband : NULL;
}

int num_pkeys(struct ibv_context *context) {
    return infiniband_of(context) ? sizeof INFINIBAND_PKEYS / sizeof *INFINIBAND_PKEYS : 1;
}

static uint16_t pkey_at(struct ibv_context *context, int index) {
    return infiniband_of(context) ? INFINIBAND_PKEYS[index] : ROCE_PKEY;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *compatible) {
    if (port != ONLY_PORT) {
        return EINVAL;
    }
    struct ibv_port_attr *attributes = (struct ibv_port_attr *) compatible;
    memset(attributes, 0, offsetof(struct ibv_port_attr, port_cap_flags2)); /* An old caller's structure ends there. */
    const struct infiniband *infiniband = infiniband_of(context);
    attributes->state = IBV_PORT_ACTIVE;
    attributes->max_mtu = attributes->active_mtu = IBV_MTU_4096;
    attributes->gid_tbl_len = MAX_GIDS;
    attributes->pkey_tbl_len = num_pkeys(context);
    attributes->max_msg_sz = MAX_MESSAGE;
    attributes->link_layer = infiniband ? IBV_LINK_LAYER_INFINIBAND : IBV_LINK_LAYER_ETHERNET;
    attributes->lid = infiniband ? infiniband->lid : 0;
    attributes->flags = !infiniband || infiniband->needs_global_header ? IBV_QPF_GRH_REQUIRED : 0;
    return 0;
}

int ibv_get_pkey_index(struct ibv_context *context, uint8_t port, __be16 pkey) {
    for (int i = 0; port == ONLY_PORT && i < num_pkeys(context); i++) {
        if (pkey_at(context, i) == be16toh(pkey)) {
            return i;
        }
    }
    return -1;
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
    if (flags != 0 || entry_size != sizeof *entries || capacity == 0) {
        return -EINVAL;
    }
    const struct infiniband *infiniband = infiniband_of(context);
    if (infiniband) {
        union ibv_gid gid = {.global = {htobe64(infiniband->subnet_prefix), htobe64(infiniband->guid)}};
        entries[0] = (struct ibv_gid_entry) {.gid = gid, .port_num = ONLY_PORT, .gid_type = IBV_GID_TYPE_IB};
        return 1;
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

bool port_address(struct ibv_context *context, const struct ibv_ah_attr *path, int pkey_index, struct address *own) {
    struct ibv_port_attr port;
    if (ibv_query_port(context, path->port_num, (struct _compat_ibv_port_attr *) &port) != 0
        || ((port.flags & IBV_QPF_GRH_REQUIRED) && !path->is_global)
        || ibv_query_gid(context, path->port_num, path->is_global ? path->grh.sgid_index : 0, &own->gid) != 0) {
        return false;
    }
    own->subnet_prefix = infiniband_of(context) ? own->gid.global.subnet_prefix : 0;
    own->lid = port.lid;
    own->pkey = pkey_at(context, pkey_index);
    return true;
}

bool path_leads(const struct address *from, const struct ibv_ah_attr *path, const struct address *to) {
    return from->subnet_prefix == to->subnet_prefix && (to->lid == 0 || path->dlid == to->lid)
           && (!path->is_global || memcmp(&path->grh.dgid, &to->gid, sizeof to->gid) == 0)
           && (from->pkey | FULL_MEMBER) == (to->pkey | FULL_MEMBER) && ((from->pkey | to->pkey) & FULL_MEMBER);
}
