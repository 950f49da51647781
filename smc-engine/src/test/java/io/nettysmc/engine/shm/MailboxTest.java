package io.nettysmc.engine.shm;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.Seeds;
import io.nettysmc.engine.linux.Memory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MailboxTest {
    private final Memory file = Memory.allocate(Mailbox.FILE_SIZE);
    private final Mailbox sender = new Mailbox(file, true);
    private final Mailbox owner = new Mailbox(file, true);

    MailboxTest() throws IOException {}

    @AfterEach
    void unmap() {
        file.unmap();
    }

    @Test
    void reportsEachMarkedSlotOnce() {
        Seeds.forAll(200, random -> {
            Set<Integer> marked = new TreeSet<>(Set.of(random.nextBoolean() ? 0 : Mailbox.SLOTS - 1));
            random.ints(random.nextInt(100), 0, Mailbox.SLOTS).forEach(marked::add);
            marked.forEach(sender::post);
            marked.forEach(sender::post);
            List<Integer> reported = new ArrayList<>();
            assertThat(new Mailbox(file, false).collect(reported::add)).isFalse();
            assertThat(owner.collect(reported::add)).isTrue();
            assertThat(owner.collect(reported::add)).isFalse();
            assertThat(reported).containsExactlyElementsOf(marked);
        });
    }

    @Test
    void asksForOneDoorbellPerSleep() {
        for (int sleeps = 0; sleeps < 3; sleeps++) {
            assertThat(sender.post(1)).isFalse();
            owner.setAsleep(true);
            assertThat(sender.post(1)).isTrue();
            assertThat(sender.post(2)).isFalse();
            owner.setAsleep(false);
        }
    }

    /** More rings than sleeps could fill the doorbell's socket, which would then wake nobody. */
    @Test
    void sendersOnManyThreadsRingOnceBetweenThem() {
        for (int sleeps = 0; sleeps < 2000; sleeps++) {
            owner.setAsleep(true);
            assertThat(IntStream.range(0, 64).parallel().filter(sender::post).count())
                    .isOne();
            owner.setAsleep(false);
        }
    }

    /** A client that has dropped an idle link is given the same file again if the server never admitted it. */
    @Test
    void wakesAnOwnerThatHasOpenedTheFileAgain() {
        owner.setAsleep(true);
        assertThat(sender.post(1)).isTrue();
        owner.setAsleep(false);
        new Mailbox(file, true).setAsleep(true);
        assertThat(sender.post(1)).isTrue();
    }
}
