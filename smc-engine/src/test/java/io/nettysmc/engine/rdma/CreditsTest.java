package io.nettysmc.engine.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.status.Refusal;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CreditsTest {
    private static final int BATCH = LinkResources.LAYOUT.receiveBatch();

    /** One end of a link, reduced to its receive queue and its credits. */
    private static final class Model {
        final Credits credits = new Credits();
        /** The credits that each message on its way here carries. */
        final Queue<Integer> inbound = new ArrayDeque<>();

        int posted;
        int taken;
        int toSend;

        Model(int depth) {
            posted = depth;
            credits.onPosted(depth);
        }

        boolean send(Model peer, boolean llc) {
            if (toSend > 0 && credits.spendable() > 0) {
                toSend--;
                if (llc) {
                    credits.spend();
                }
                peer.inbound.add(llc ? 0 : credits.spendAndAnnounce());
            } else if (credits.isAnnouncementDue()) {
                peer.inbound.add(credits.spendAndAnnounce());
            } else {
                return false;
            }
            assertThat(peer.inbound.size())
                    .as("messages for the posted receives")
                    .isLessThanOrEqualTo(peer.posted);
            return true;
        }

        boolean receive() throws Refusal {
            if (inbound.isEmpty()) {
                return false;
            }
            credits.onGranted(inbound.remove());
            posted--;
            if (++taken % BATCH == 0) {
                posted += BATCH;
                credits.onPosted(BATCH);
            }
            return true;
        }
    }

    @Test
    void noSendMeetsAnEmptyQueueNoEndRunsDryAndTheEndsFallSilent() throws Refusal {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            Model[] ends = {new Model(BATCH * (4 + random.nextInt(9))), new Model(BATCH * (4 + random.nextInt(9)))};
            ends[0].toSend = random.nextInt(1000);
            ends[1].toSend = random.nextInt(3) == 0 ? 0 : random.nextInt(1000);
            int sendBias = 1 + random.nextInt(9);
            for (int step = 0; step < 2000; step++) {
                int side = random.nextInt(2);
                if (random.nextInt(10) < sendBias) {
                    ends[side].send(ends[1 - side], random.nextInt(4) == 0);
                } else {
                    ends[side].receive();
                }
            }
            int rounds = 0;
            while (ends[0].send(ends[1], random.nextBoolean())
                    | ends[1].send(ends[0], random.nextBoolean())
                    | ends[0].receive()
                    | ends[1].receive()) {
                assertThat(rounds++).as("rounds, seed %d", seed).isLessThan(10_000);
            }
            assertThat(ends[0].toSend + ends[1].toSend)
                    .as("unsent, seed %d", seed)
                    .isZero();
        }
    }
}
