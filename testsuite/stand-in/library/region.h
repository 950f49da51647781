/* Protection domains and memory regions, and the check of every access against them. */
#pragma once

#include "context.h"

struct domain {
    struct ibv_pd verbs;
    atomic_uint users; /* regions and queue pairs */
};

static inline struct domain *domain_of(struct ibv_pd *verbs) {
    return CONTAINER(verbs, struct domain, verbs);
}

/*
 * Returns the address in the fabric of a segment's bytes, or NULL unless they lie in a region of this domain that has
 * this key and allows this access. Access 0 is a local read. A remote write needs the rkey, and the rest the lkey.
 * Any process may ask.
 */
char *region_resolve(const struct ibv_pd *domain, struct ibv_sge segment, unsigned access);
