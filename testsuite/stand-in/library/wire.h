/*
 * The time that messages take. Their bytes are copied when they are posted, and it is their completions that wait.
 * Each open device has an outgoing wire of its own, which its queue pairs share.
 */
#pragma once

#include "fabric.h"

struct wire {
    uint64_t delay;        /* one way, in nanoseconds */
    double nanos_per_byte; /* 0 for no limit */
    _Atomic uint64_t busy_until;
};

/* When a message's last byte reaches the peer, and when the acknowledgement is back. */
struct passage {
    uint64_t arrival;
    uint64_t acknowledgement;
};

/* Takes the settings from SMC_STAND_IN_DELAY_MICROS and SMC_STAND_IN_GBITS. */
void wire_init(struct wire *wire);

/* Puts a message on the wire, behind those that are on it. */
struct passage wire_carry(struct wire *wire, uint64_t length);
