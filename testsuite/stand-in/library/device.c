/* Two devices, as in a guest of the lab. This is where a program starts, and gets the functions of the data path. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "completion_queue.h"
#include "requester.h"
#include "responder.h"

#define DEVICE(n) \
    {.node_type = IBV_NODE_CA, .transport_type = IBV_TRANSPORT_IB, .name = "standin" #n, .dev_name = "uverbs" #n}

/* On InfiniBand each is on a subnet of its own, and the second is like a virtual function. "run" knows the GUIDs. */
static struct device devices[] = {
    {DEVICE(0), "eth0", {.subnet_prefix = 0xFE80000000000000, .guid = 0x0200000000000010, .lid = 0x11}},
    {DEVICE(1), "eth1",
     {.subnet_prefix = 0xFEC0000000000001, .guid = 0x0200000000000011, .lid = 0xBEEF, .needs_global_header = true}},
};
enum { NUM_DEVICES = sizeof devices / sizeof *devices };

struct ibv_device **ibv_get_device_list(int *count) {
    struct ibv_device **list = calloc(NUM_DEVICES + 1, sizeof *list);
    for (int i = 0; list && i < NUM_DEVICES; i++) {
        list[i] = &devices[i].verbs;
    }
    if (count) {
        *count = list ? NUM_DEVICES : 0;
    }
    return list;
}

void ibv_free_device_list(struct ibv_device **list) {
    free(list);
}

const char *ibv_get_device_name(struct ibv_device *device) {
    return device->name;
}

struct ibv_context *ibv_open_device(struct ibv_device *device) {
    char path[128];
    snprintf(path, sizeof path, "/dev/infiniband/%s", device->dev_name);
    int fd = fabric_open(path);
    if (fd < 0) {
        return NULL;
    }
    struct context *context = fabric_allocate(sizeof *context);
    context->verbs = (struct ibv_context) {
        .device = device,
        .ops = {.post_send = post_send, .post_recv = post_recv, .poll_cq = poll_cq, .req_notify_cq = req_notify_cq},
        .cmd_fd = fd,
        .async_fd = events_open(),
        .num_comp_vectors = 1,
    };
    int error = context->verbs.async_fd < 0 ? errno : timers_start(&context->timers);
    if (error) {
        close(context->verbs.async_fd);
        close(fd);
        return refuse(error);
    }
    wire_init(&context->wire);
    return &context->verbs;
}

int ibv_close_device(struct ibv_context *context) {
    timers_stop(&context_of(context)->timers);
    close(context->async_fd);
    close(context->cmd_fd);
    return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attributes) {
    *attributes = (struct ibv_device_attr) {
        .max_qp_wr = MAX_QUEUE_DEPTH, .max_sge = MAX_SEGMENTS, .max_cqe = MAX_COMPLETIONS, .phys_port_cnt = 1};
    return 0;
}

int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event) {
    return events_take(context->async_fd, event, sizeof *event);
}

/* An event's object is never freed, so nothing has to wait for this. */
void ibv_ack_async_event(struct ibv_async_event *event) {}
