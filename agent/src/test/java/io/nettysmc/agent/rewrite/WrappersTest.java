package io.nettysmc.agent.rewrite;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;

/** Runs each kind of wrapper, through the bridge. */
class WrappersTest {
    private static final List<String> CALLS = new ArrayList<>();

    /** A hook takes as many of the call's first arguments as it wants. */
    public static final class Hooks {
        public static boolean isDiverted(long wide) {
            CALLS.add("asked " + wide);
            return wide < 0;
        }

        public static long substitute(long wide, int narrow) {
            CALLS.add("substitute " + wide + " " + narrow);
            return 2;
        }

        public static void note(long wide) {
            CALLS.add("noted " + wide);
        }
    }

    static final class Program implements LongUnaryOperator {
        @Override
        public long applyAsLong(long wide) {
            return original(wide, 7);
        }
    }

    static long original(long wide, int narrow) {
        CALLS.add("original " + wide + " " + narrow);
        return 1;
    }

    @BeforeEach
    void forget() {
        CALLS.clear();
    }

    @Test
    void aDivertedCallGetsItsResultFromTheHookAlone() throws Exception {
        assertThat(wrappedBy(Wrappers.divert("isDiverted", "substitute")).applyAsLong(-5))
                .isEqualTo(2);
        assertThat(CALLS).containsExactly("asked -5", "substitute -5 7");
    }

    @Test
    void aCallThatIsNotDivertedGoesOnUnchanged() throws Exception {
        assertThat(wrappedBy(Wrappers.divert("isDiverted", "substitute")).applyAsLong(5))
                .isEqualTo(1);
        assertThat(CALLS).containsExactly("asked 5", "original 5 7");
    }

    @Test
    void aNoteMayComeBeforeTheCallOrAfterIt() throws Exception {
        wrappedBy(Wrappers.of(Prologue.noting("note"))).applyAsLong(1);
        wrappedBy(Wrappers.followedBy("note")).applyAsLong(2);

        assertThat(CALLS).containsExactly("noted 1", "original 1 7", "original 2 7", "noted 2");
    }

    private static LongUnaryOperator wrappedBy(Wrappers.Body body) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        new ClassReader(Rewriting.fileOf(Type.getInternalName(Program.class)))
                .accept(new Wrappers(writer, call -> call.name().equals("original") ? body : null), 0);
        return (LongUnaryOperator) MethodHandles.lookup()
                .defineHiddenClass(writer.toByteArray(), true)
                .lookupClass()
                .getDeclaredConstructor()
                .newInstance();
    }
}
