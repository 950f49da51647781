/*
 * For tests only: makes Soft-RoCE or the stand-in keep to one driver's known limits and quirks, and checks each work
 * request against them. It guards against regressions, and says nothing of a real adapter.
 *
 * Preload it, with SMC_ADAPTER set to a profile's name. If SMC_ADAPTER_LOG names a file, the calls that tests look for
 * are noted there. A request that the driver would get wrong fails, or goes wrong in the same way.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#undef ibv_query_port
#undef ibv_reg_mr

static const struct profile {
    const char *name;
    unsigned max_inline;        /* 0: no limit of its own */
    int max_segments;           /* 0: likewise */
    int max_contexts;           /* 0: likewise */
    int firmware_micros;        /* the time of each change to a queue pair */
    bool reads_empty_list;      /* it takes a segment from any list that is not null */
    bool inlines_first_only;    /* it sends only the first segment of an inline request */
    bool ignores_inline;        /* it reads an inline request's bytes later, by their key */
    bool refuses_solicited;
    bool infiniband;
    enum ibv_transport_type transport;
} PROFILES[] = {
    {.name = "mlx5", .max_contexts = 126, .firmware_micros = 5000},
    {.name = "irdma", .max_inline = 101, .reads_empty_list = true},
    {.name = "irdma-39", .max_inline = 101, .reads_empty_list = true, .inlines_first_only = true},
    {.name = "mana", .ignores_inline = true, .refuses_solicited = true},
    {.name = "bnxt_re", .max_inline = 96},
    {.name = "erdma", .max_inline = 96, .max_segments = 1},
    /* The transport cannot use these. The first has no IPoIB interface. */
    {.name = "infiniband", .infiniband = true},
    {.name = "iwarp", .transport = IBV_TRANSPORT_IWARP},
    {.name = "efa", .transport = IBV_TRANSPORT_UNSPECIFIED},
};

static const char LIBRARY[] = "libibverbs.so.1";
static const struct profile *profile;
static struct ibv_context_ops provider;
static atomic_int num_contexts;
static int log_fd = -1;

#define NOTE(format, ...) (log_fd < 0 ? 0 : dprintf(log_fd, format "\n", ##__VA_ARGS__))
#define REAL(function) ((__typeof__(&function)) dlsym(real_dlopen(LIBRARY, RTLD_NOW), #function))

static void *real_dlopen(const char *name, int flags) {
    return ((__typeof__(&dlopen)) dlsym(RTLD_NEXT, "dlopen"))(name, flags);
}

__attribute__((constructor)) static void choose_profile(void) {
    const char *name = getenv("SMC_ADAPTER"), *log = getenv("SMC_ADAPTER_LOG");
    for (size_t i = 0; name && i < sizeof PROFILES / sizeof *PROFILES; i++) {
        profile = strcmp(name, PROFILES[i].name) == 0 ? &PROFILES[i] : profile;
    }
    if (!profile) {
        fprintf(stderr, "SMC_ADAPTER must be mlx5, irdma, irdma-39, mana, bnxt_re, erdma, infiniband, iwarp or efa\n");
        _exit(64);
    }
    log_fd = log ? open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644) : -1;
}

/* The engine looks the verbs up in the library that it opens. So it gets this one, which depends on the real one. */
void *dlopen(const char *name, int flags) {
    Dl_info own;
    return real_dlopen(name && strcmp(name, LIBRARY) == 0 && dladdr(PROFILES, &own) ? own.dli_fname : name, flags);
}

static bool has_too_many(int segments) {
    return profile->max_segments && segments > profile->max_segments;
}

static const char *fault_of(const struct ibv_send_wr *request) {
    unsigned length = 0;
    for (int i = 0; i < request->num_sge; i++) {
        if (request->sg_list[i].length == 0) {
            return "an empty segment, which some adapters read as 2 GiB";
        }
        length += request->sg_list[i].length;
    }
    if (request->opcode != IBV_WR_SEND && request->opcode != IBV_WR_RDMA_WRITE) {
        return "an opcode that not every adapter has";
    }
    if (has_too_many(request->num_sge)) {
        return "too many segments";
    }
    if (profile->reads_empty_list && request->num_sge == 0 && request->sg_list) {
        return "no segments, and a list that is not null";
    }
    bool too_long = profile->max_inline && length > profile->max_inline;
    return too_long && (request->send_flags & IBV_SEND_INLINE) ? "too many bytes inline" : NULL;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *first, struct ibv_send_wr **refused) {
    for (struct ibv_send_wr *request = first; request; request = request->next) {
        const char *fault = fault_of(request);
        if (fault) {
            NOTE("fault: %s", fault);
            fprintf(stderr, "%s would fail on a work request with %s\n", profile->name, fault);
            *refused = request;
            return EINVAL;
        }
        if (request->num_sge != 1) {
            NOTE("post segments=%d", request->num_sge);
        }
        struct ibv_send_wr alone = *request;
        alone.next = NULL;
        if (profile->inlines_first_only && (alone.send_flags & IBV_SEND_INLINE) && alone.num_sge > 1) {
            alone.num_sge = 1;
        }
        alone.send_flags &= profile->ignores_inline ? ~IBV_SEND_INLINE : ~0;
        int result = provider.post_send(qp, &alone, refused);
        if (result != 0) {
            *refused = request;
            return result;
        }
    }
    return 0;
}

static int req_notify_cq(struct ibv_cq *cq, int solicited_only) {
    if (solicited_only && profile->refuses_solicited) {
        NOTE("refused solicited");
        return -EOPNOTSUPP;
    }
    return provider.req_notify_cq(cq, solicited_only);
}

struct ibv_device **ibv_get_device_list(int *count) {
    struct ibv_device **list = REAL(ibv_get_device_list)(count);
    for (struct ibv_device **device = list; device && *device; device++) {
        (*device)->transport_type = profile->transport;
    }
    return list;
}

struct ibv_context *ibv_open_device(struct ibv_device *device) {
    if (profile->max_contexts && num_contexts >= profile->max_contexts) {
        errno = ENOMEM;
        return NULL;
    }
    struct ibv_context *context = REAL(ibv_open_device)(device);
    if (context) {
        num_contexts++;
        provider = context->ops;
        context->ops.post_send = post_send;
        context->ops.req_notify_cq = req_notify_cq;
    }
    return context;
}

int ibv_close_device(struct ibv_context *context) {
    num_contexts--;
    return REAL(ibv_close_device)(context);
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr) {
    int result = REAL(ibv_query_device)(context, attr);
    attr->max_sge = profile->max_segments ? profile->max_segments : attr->max_sge;
    return result;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *attr) {
    int result = REAL(ibv_query_port)(context, port, attr);
    if (profile->infiniband) {
        ((struct ibv_port_attr *) attr)->link_layer = IBV_LINK_LAYER_INFINIBAND;
    }
    return result;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries, size_t capacity,
                             uint32_t flags, size_t entry_size) {
    ssize_t count = REAL(_ibv_query_gid_table)(context, entries, capacity, flags, entry_size);
    for (ssize_t i = 0; profile->infiniband && i < count; i++) {
        entries[i].gid_type = IBV_GID_TYPE_IB;
    }
    return count;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr) {
    if ((profile->max_inline && attr->cap.max_inline_data > profile->max_inline)
        || has_too_many(attr->cap.max_send_sge) || has_too_many(attr->cap.max_recv_sge)) {
        errno = EINVAL;
        return NULL;
    }
    NOTE("create inline=%u", attr->cap.max_inline_data);
    struct ibv_qp *qp = REAL(ibv_create_qp)(pd, attr);
    if (profile->max_inline && attr->cap.max_inline_data > profile->max_inline) {
        attr->cap.max_inline_data = profile->max_inline;
    }
    return qp;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *address, size_t length, int access) {
    NOTE("register access=%#x", access);
    return REAL(ibv_reg_mr)(pd, address, length, access);
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask) {
    char thread[16] = "";
    prctl(PR_GET_NAME, thread);
    NOTE("modify state=%d thread=%s class=%d level=%d timeout=%d", attr->qp_state, thread,
         attr->ah_attr.grh.traffic_class, attr->ah_attr.sl, attr->timeout);
    usleep(profile->firmware_micros);
    return REAL(ibv_modify_qp)(qp, attr, mask);
}
