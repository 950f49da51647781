/* Ports on InfiniBand: LIDs, subnets and partitions. */
#include <stdlib.h>

#include "end.h"

static struct end member_of(uint16_t pkey, int device) {
    setenv("SMC_STAND_IN_INFINIBAND", "true", 1);
    struct end end = new_end_on(device);
    int index = ibv_get_pkey_index(end.context, 1, htobe16(pkey));
    EXPECT(index >= 0);
    end.attributes.pkey_index = index;
    return end;
}

static bool can_talk(struct end a, struct end b) {
    connect_ends(&a, &b);
    return probe(&a) == IBV_WC_SUCCESS;
}

TEST(a_packet_goes_by_its_lid_and_any_gid_in_it_must_be_right) {
    for (int global = 0; global < 2; global++) {
        for (int mistake = 0; mistake < 3; mistake++) {
            struct end a = member_of(0x8001, 0), b = member_of(0x8001, 0);
            a.attributes.ah_attr.is_global = global;
            b.address.lid += mistake == 1;
            b.address.gid.raw[15] += mistake == 2;
            EXPECT_EQUAL(can_talk(a, b), mistake == 0 || (mistake == 2 && !global));
        }
    }
}

TEST(ports_talk_within_a_subnet_and_a_partition_if_one_is_a_full_member) {
    EXPECT(can_talk(member_of(0x8001, 1), member_of(0x0001, 1)));
    EXPECT(!can_talk(member_of(0x0001, 1), member_of(0x0001, 1)));
    EXPECT(!can_talk(member_of(0x8001, 1), member_of(0x8003, 1)));
    EXPECT(!can_talk(member_of(0x8001, 0), member_of(0x8001, 1)));
}

TEST(a_path_needs_a_partition_of_the_port_and_a_global_header_if_the_port_says_so) {
    struct end end = member_of(0x8001, 1);
    EXPECT_EQUAL(ibv_get_pkey_index(end.context, 1, htobe16(0x8002)), -1);
    end.attributes.pkey_index = 99;
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_INIT, 0), EINVAL);
    end.attributes.pkey_index = 0;
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_INIT, 0), 0);
    end.attributes.ah_attr.is_global = 0;
    EXPECT_EQUAL(enter_state(&end, IBV_QPS_RTR, 0), EINVAL);
}
