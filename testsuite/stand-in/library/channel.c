#include "channel.h"

#include <unistd.h>

struct channel {
    struct ibv_comp_channel verbs;
    atomic_uint users;
};

static struct channel *channel_of(struct ibv_comp_channel *verbs) {
    return CONTAINER(verbs, struct channel, verbs);
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
    struct channel *channel = fabric_allocate(sizeof *channel);
    channel->verbs = (struct ibv_comp_channel) {.context = context, .fd = events_open()};
    return channel->verbs.fd < 0 ? NULL : &channel->verbs;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) {
    if (channel_of(channel)->users > 0) {
        return EBUSY;
    }
    close(channel->fd);
    return 0;
}

void channel_attach(struct event_source *source, struct ibv_cq *queue) {
    source->queue = queue;
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->cond, NULL);
    if (queue->channel) {
        channel_of(queue->channel)->users++;
    }
}

void channel_add_event(struct event_source *source) {
    if (source->queue->channel) {
        events_add(source->queue->channel->fd, &source, sizeof source);
    }
}

void channel_detach(struct event_source *source) {
    struct ibv_cq *queue = source->queue;
    lock(&queue->mutex);
    source->detached = true;
    while (queue->comp_events_completed != source->events_taken) {
        pthread_cond_wait(&queue->cond, &queue->mutex);
    }
    unlock(&queue->mutex);
    if (queue->channel) {
        channel_of(queue->channel)->users--;
    }
}

/* Returns false if the event is to be dropped. */
static bool count_as_taken(struct event_source *source) {
    lock(&source->queue->mutex);
    bool attached = !source->detached;
    source->events_taken += attached;
    unlock(&source->queue->mutex);
    return attached;
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **queue, void **user_context) {
    struct event_source *source;
    do {
        if (events_take(channel->fd, &source, sizeof source) != 0) {
            return -1;
        }
    } while (!count_as_taken(source));
    *queue = source->queue;
    *user_context = source->queue->cq_context;
    return 0;
}

void ibv_ack_cq_events(struct ibv_cq *queue, unsigned count) {
    lock(&queue->mutex);
    queue->comp_events_completed += count;
    pthread_cond_signal(&queue->cond);
    unlock(&queue->mutex);
}
