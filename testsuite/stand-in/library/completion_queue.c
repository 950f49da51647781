#include "completion_queue.h"

#include <sys/param.h>

static void raise_event(struct timer *timer) {
    struct completion_queue *queue = CONTAINER(timer, struct completion_queue, event_timer);
    if (atomic_exchange(&queue->arming, NOT_ARMED) != NOT_ARMED) {
        channel_add_event(&queue->source);
    }
}

static void report_overrun(struct timer *timer) {
    struct ibv_cq *queue = &CONTAINER(timer, struct completion_queue, overrun_timer)->verbs;
    raise_async_event(queue->context, (struct ibv_async_event) {.element.cq = queue, .event_type = IBV_EVENT_CQ_ERR});
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int size, void *user_context,
                             struct ibv_comp_channel *channel, int vector) {
    if (size < 1 || size > MAX_COMPLETIONS || vector < 0 || vector >= context->num_comp_vectors
        || (channel && channel->context != context)) {
        return refuse(EINVAL);
    }
    struct completion_queue *queue = fabric_allocate(sizeof *queue);
    queue->verbs = (struct ibv_cq) {.context = context, .channel = channel, .cq_context = user_context, .cqe = size};
    queue->sends.entries = fabric_allocate_pages(size * sizeof(struct completion));
    queue->receives.entries = fabric_allocate_pages(size * sizeof(struct completion));
    lock_init(&queue->sends.add_lock);
    lock_init(&queue->receives.add_lock);
    lock_init(&queue->poll_lock);
    timer_add(&context_of(context)->timers, &queue->event_timer, raise_event);
    timer_add(&context_of(context)->timers, &queue->overrun_timer, report_overrun);
    channel_attach(&queue->source, &queue->verbs);
    return &queue->verbs;
}

int ibv_destroy_cq(struct ibv_cq *verbs) {
    struct completion_queue *queue = completion_queue_of(verbs);
    if (queue->users > 0) {
        return EBUSY;
    }
    timer_remove(&queue->event_timer);
    timer_remove(&queue->overrun_timer);
    channel_detach(&queue->source);
    fabric_free_pages(queue->sends.entries, verbs->cqe * sizeof(struct completion));
    fabric_free_pages(queue->receives.entries, verbs->cqe * sizeof(struct completion));
    return 0;
}

static uint64_t length_of(const struct completion_ring *ring) {
    uint64_t polled = ring->polled; /* Read first, so that it is never the greater. */
    return ring->added - polled;
}

static void set_event_if_armed(struct completion_queue *queue, const struct completion *completion) {
    bool urgent = completion->solicited || completion->verbs.status != IBV_WC_SUCCESS;
    if (queue->arming >= (urgent ? ARMED_FOR_SOLICITED : ARMED_FOR_ANY)) {
        timer_set(&queue->event_timer, completion->due);
    }
}

void add_completion(struct ibv_cq *verbs, struct completion completion) {
    struct completion_queue *queue = completion_queue_of(verbs);
    struct completion_ring *ring = completion.verbs.opcode & IBV_WC_RECV ? &queue->receives : &queue->sends;
    lock(&ring->add_lock);
    if (length_of(&queue->sends) + length_of(&queue->receives) < (uint64_t) verbs->cqe) {
        completion.due = ring->last_due = MAX(ring->last_due, completion.due);
        ring->entries[ring->added % verbs->cqe] = completion;
        /* Sequentially consistent, as is the arming: either this sees that, or whoever arms sees the completion. */
        ring->added++;
        set_event_if_armed(queue, &completion);
    } else if (!atomic_exchange(&queue->overrun, true)) {
        timer_set(&queue->overrun_timer, AT_ONCE);
    }
    unlock(&ring->add_lock);
}

/* Returns NULL if the ring is empty. */
static const struct completion *first_of(const struct completion_ring *ring, int size) {
    return length_of(ring) > 0 ? &ring->entries[ring->polled % size] : NULL;
}

/* Takes the earliest completion, if that is due. */
static bool take(struct completion_queue *queue, struct ibv_wc *taken) {
    const struct completion *send = first_of(&queue->sends, queue->verbs.cqe);
    const struct completion *receive = first_of(&queue->receives, queue->verbs.cqe);
    const struct completion *first = send && (!receive || send->due <= receive->due) ? send : receive;
    if (!first || (first->due != AT_ONCE && first->due > now())) {
        return false;
    }
    struct completion_ring *ring = first == send ? &queue->sends : &queue->receives;
    *taken = first->verbs;
    atomic_store_explicit(first->retired, first->position, memory_order_release);
    atomic_store_explicit(&ring->polled, ring->polled + 1, memory_order_release); /* It may now be overwritten. */
    return true;
}

int poll_cq(struct ibv_cq *verbs, int limit, struct ibv_wc *completions) {
    struct completion_queue *queue = completion_queue_of(verbs);
    if (queue->overrun) {
        return -EOVERFLOW;
    }
    if (length_of(&queue->sends) + length_of(&queue->receives) == 0) {
        return 0;
    }
    int count = 0;
    lock(&queue->poll_lock);
    while (count < limit && take(queue, &completions[count])) {
        count++;
    }
    unlock(&queue->poll_lock);
    return count;
}

/* A completion that is not yet due comes after the arming, as the program sees it. One that is due raises no event. */
static void set_event_for_those_on_the_wire(struct completion_queue *queue, const struct completion_ring *ring) {
    uint64_t time = now();
    for (uint64_t i = ring->polled; i < ring->added; i++) {
        const struct completion *completion = &ring->entries[i % queue->verbs.cqe];
        if (completion->due > time) {
            set_event_if_armed(queue, completion);
        }
    }
}

int req_notify_cq(struct ibv_cq *verbs, int solicited_only) {
    struct completion_queue *queue = completion_queue_of(verbs);
    lock(&queue->poll_lock);
    if (solicited_only) {
        atomic_compare_exchange_strong(&queue->arming, &(enum arming) {NOT_ARMED}, ARMED_FOR_SOLICITED);
    } else {
        queue->arming = ARMED_FOR_ANY;
    }
    set_event_for_those_on_the_wire(queue, &queue->sends);
    set_event_for_those_on_the_wire(queue, &queue->receives);
    unlock(&queue->poll_lock);
    return 0;
}
