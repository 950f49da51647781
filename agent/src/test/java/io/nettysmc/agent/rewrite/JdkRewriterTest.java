package io.nettysmc.agent.rewrite;

import static io.nettysmc.agent.rewrite.Rewriting.changed;
import static io.nettysmc.agent.rewrite.Rewriting.fileOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.agent.emulation.Said;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.objectweb.asm.tree.ClassNode;

/** Rewrites this JDK's classes, less one method. It installs once, since that defines a class in the JDK. */
class JdkRewriterTest {
    private static final String DISPATCHER = "sun/nio/ch/SocketDispatcher";
    private static final Rewriting JVM = new Rewriting();

    private static String obstacle;

    @RegisterExtension
    final Said said = new Said();

    @BeforeAll
    static void install() {
        obstacle = JdkRewriter.install(JVM.instrumentation(type -> remove(type, "sendUrgentData")));
    }

    private static void remove(ClassNode type, String name) {
        type.methods.removeIf(method -> method.name.equals(name));
    }

    @Test
    void findsEveryPlaceThatIsThereAndNamesTheOneThatIsNot() {
        assertThat(obstacle).isEqualTo("this JDK lacks [NioSocketImpl>Net.sendOOB(Ljava/io/FileDescriptor;B)I]");
    }

    @Test
    void aClassKeepsItsHookedFormIfAnotherAgentTakesAPlaceAway() throws Exception {
        assertKept(changed(fileOf(DISPATCHER), type -> remove(type, "writev")), "it lacks a place");
    }

    @Test
    void orMakesItUnreadable() throws Exception {
        assertKept(Arrays.copyOf(fileOf(DISPATCHER), 100), "Exception");
    }

    private void assertKept(byte[] newForm, String why) throws Exception {
        byte[] hooked = JVM.transform(null, DISPATCHER, fileOf(DISPATCHER));

        assertThat(JVM.transform(null, DISPATCHER, newForm)).isNotNull().isEqualTo(hooked);
        assertThat(said.lines()).singleElement().asString().contains(DISPATCHER + " is kept as it was", why);
    }

    @Test
    void aNamesakeInAnotherLoaderIsLeftAlone() throws Exception {
        assertThat(JVM.transform(getClass().getClassLoader(), DISPATCHER, fileOf(DISPATCHER)))
                .isNull();
    }
}
