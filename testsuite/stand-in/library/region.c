#include "region.h"

#include "pinning.h"

/* A key is a region's number and one of these bytes, so that an lkey cannot pass for an rkey. */
enum { LKEY_BYTE = 'L', RKEY_BYTE = 'R' };

struct region {
    struct ibv_mr verbs;
    unsigned access;
    char *in_fabric;
    atomic_bool registered; /* Its store publishes the rest to other processes. */
};

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) {
    struct domain *domain = fabric_allocate(sizeof *domain);
    domain->verbs.context = context;
    return &domain->verbs;
}

int ibv_dealloc_pd(struct ibv_pd *domain) {
    return domain_of(domain)->users > 0 ? EBUSY : 0;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *domain, void *address, size_t length, int access) {
    bool remote_changes = access & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC);
    if (length == 0 || (remote_changes && !(access & IBV_ACCESS_LOCAL_WRITE))) {
        return refuse(EINVAL);
    }
    char *in_fabric = pin(domain->context->cmd_fd, address, length);
    if (!in_fabric) {
        return NULL;
    }
    struct region *region = fabric_allocate(sizeof *region);
    uint32_t number = table_add(&FABRIC->regions, region);
    region->verbs = (struct ibv_mr) {
        .context = domain->context,
        .pd = domain,
        .addr = address,
        .length = length,
        .handle = number,
        .lkey = number << 8 | LKEY_BYTE,
        .rkey = number << 8 | RKEY_BYTE,
    };
    region->access = access;
    region->in_fabric = in_fabric;
    region->registered = true;
    domain_of(domain)->users++;
    return &region->verbs;
}

int ibv_dereg_mr(struct ibv_mr *verbs) {
    if (!atomic_exchange(&CONTAINER(verbs, struct region, verbs)->registered, false)) {
        return EINVAL;
    }
    unpin(verbs->context->cmd_fd, verbs->addr, verbs->length);
    domain_of(verbs->pd)->users--;
    return 0;
}

char *region_resolve(const struct ibv_pd *domain, struct ibv_sge segment, unsigned access) {
    const struct region *region = table_find(&FABRIC->regions, segment.lkey >> 8);
    if (!region || !region->registered) {
        return NULL;
    }
    const struct ibv_mr *verbs = &region->verbs;
    uint32_t key = access == IBV_ACCESS_REMOTE_WRITE ? verbs->rkey : verbs->lkey;
    uint64_t offset = segment.addr - (uintptr_t) verbs->addr; /* An address before the region wraps to a huge one. */
    bool allowed = segment.lkey == key && verbs->pd == domain && (region->access & access) == access;
    bool inside = offset <= verbs->length && segment.length <= verbs->length - offset;
    return allowed && inside ? region->in_fabric + offset : NULL;
}
