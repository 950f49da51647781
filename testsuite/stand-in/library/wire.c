#include "wire.h"

#include <locale.h>
#include <stdlib.h>
#include <sys/param.h>

#include "timers.h"

static double setting(const char *name) {
    const char *text = getenv(name);
    if (!text) {
        return 0;
    }
    char *end;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text || *end || !(value >= 0)) {
        give_up("SMC_STAND_IN_DELAY_MICROS and SMC_STAND_IN_GBITS must be numbers, and not negative");
    }
    return value;
}

void wire_init(struct wire *wire) {
    double gbits = setting("SMC_STAND_IN_GBITS");
    wire->delay = 1000 * setting("SMC_STAND_IN_DELAY_MICROS");
    wire->nanos_per_byte = gbits > 0 ? 8 / gbits : 0;
}

struct passage wire_carry(struct wire *wire, uint64_t length) {
    if (wire->delay == 0 && wire->nanos_per_byte == 0) {
        return (struct passage) {AT_ONCE, AT_ONCE};
    }
    uint64_t time = now(), busy_until = wire->busy_until, sent;
    do {
        sent = MAX(time, busy_until) + (uint64_t) (length * wire->nanos_per_byte);
    } while (!atomic_compare_exchange_weak(&wire->busy_until, &busy_until, sent));
    return (struct passage) {sent + wire->delay, sent + 2 * wire->delay};
}
