package io.nettysmc.engine.ring;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.Seeds;
import io.nettysmc.engine.ring.CloseState.Stage;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class CloseStateTest {
    private static final int[] FLAGS = {Snapshot.DONE_WRITING, Snapshot.CLOSED, Snapshot.ABORTED, Snapshot.LEFT};
    private static final Stage[] STAGES = {Stage.DONE_WRITING, Stage.CLOSED, Stage.ABORTED, null};

    /** A real state, and beside it the model: a stage, and whether the end has sent its final flags. */
    private static final class End {
        final CloseState state = new CloseState();
        final Queue<Word> sent = new ArrayDeque<>();
        Stage stage = Stage.OPEN;
        boolean gone;
        Word heard = new Word(0, Stage.OPEN, false);

        void act(SplittableRandom random) {
            int choice = random.nextInt(FLAGS.length);
            boolean news = !gone && STAGES[choice] != stage;
            assertThat(state.raise(FLAGS[choice])).isEqualTo(news);
            if (news) {
                stage = STAGES[choice] == null ? stage : STAGES[choice];
                gone = STAGES[choice] != Stage.DONE_WRITING;
                sent.add(new Word(state.localFlags(), stage, gone));
            }
        }

        void hear(Word word) {
            heard = word;
            state.onPeerFlags(word.flags | Snapshot.WRITE_BLOCKED);
            boolean owesAnswer = word.gone && !gone;
            assertThat(state.answer()).isEqualTo(owesAnswer);
            if (owesAnswer) {
                gone = true;
                sent.add(new Word(state.localFlags(), stage, true));
            }
        }

        void verify() {
            assertThat(state.isLocalFinal()).isEqualTo(gone);
            assertThat(state.peer()).isEqualTo(heard.stage);
            assertThat(state.isPeerFinal()).isEqualTo(heard.gone);
            assertThat(state.isPeerClosed()).isEqualTo(heard.stage.compareTo(Stage.CLOSED) >= 0);
        }
    }

    private record Word(int flags, Stage stage, boolean gone) {}

    @Test
    void twoEndsFollowTheModelAndAgreeInTheEnd() {
        Seeds.forAll(3_000, random -> {
            End[] ends = {new End(), new End()};
            int actions = random.nextInt(1, 6);
            while (actions > 0 || !ends[0].sent.isEmpty() || !ends[1].sent.isEmpty()) {
                int who = random.nextInt(2);
                if (actions > 0 && random.nextBoolean()) {
                    actions--;
                    ends[who].act(random);
                } else if (!ends[1 - who].sent.isEmpty()) {
                    ends[who].hear(ends[1 - who].sent.remove());
                }
                ends[who].verify();
            }
            assertThat(ends[0].state.isLocalFinal()).isEqualTo(ends[1].state.isLocalFinal());
            assertThat(ends[0].state.peer()).isEqualTo(ends[1].stage);
        });
    }

    @Test
    void aPeerCannotTakeBackOrAddToItsLastWord() {
        Seeds.forAll(2_000, random -> {
            CloseState state = new CloseState();
            for (int i = 0; i < 6; i++) {
                Stage before = state.peer();
                boolean wasFinal = state.isPeerFinal();
                state.onPeerFlags(random.nextInt() & random.nextInt() & random.nextInt());
                assertThat(state.peer()).isBetween(before, wasFinal ? before : Stage.ABORTED);
                assertThat(state.isPeerFinal() || !wasFinal).isTrue();
                assertThat(state.localFlags()).isZero();
            }
        });
    }
}
