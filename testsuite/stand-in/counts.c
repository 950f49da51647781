/*
 * The program "stand-in-counts". It prints what all queue pairs on the fabric have posted so far, those of processes
 * that have ended included, as one line of NAME=VALUE. It takes no lock, so a request under way may be counted in part.
 */
#include <inttypes.h>
#include <stdio.h>

#include "library/queue_pair.h"

#define ADD(name) total.name += pair->requester.counts.name;
#define PRINT(name) printf(" " #name "=%" PRIu64, total.name);

int main(void) {
    if (fabric_open("/dev/infiniband/uverbs0") < 0) {
        perror("stand-in-counts: /dev/infiniband/uverbs0");
        return 1;
    }
    struct counts total = {0};
    unsigned pairs = FABRIC->queue_pairs.count;
    for (unsigned i = 0; i < pairs; i++) {
        const struct queue_pair *pair = table_find(&FABRIC->queue_pairs, FIRST_NUMBER + i);
        if (pair) {
            COUNTS(ADD)
        }
    }
    printf("queue_pairs=%u", pairs);
    COUNTS(PRINT)
    printf("\n");
    return 0;
}
