package io.nettysmc.agent.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.agent.emulation.Said;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/** A copy of Netty counts as hooked only if every class that it really uses is. */
class NettyCopiesTest {
    private static final String NATIVE = "copy/channel/epoll/Native";
    private static final List<String> CLASSES = List.of(
            NATIVE,
            "copy/channel/epoll/LinuxSocket",
            "copy/channel/DefaultFileRegion",
            "copy/channel/unix/Socket",
            "copy/channel/unix/FileDescriptor");

    @RegisterExtension
    final Said said = new Said();

    @Test
    void aCopyMayBeSpreadOverLoaders() throws Exception {
        Loader parent = new Loader(null, CLASSES.subList(2, 5)).accept(CLASSES.subList(2, 5));

        assertThat(new Loader(parent, CLASSES).accept(CLASSES.subList(0, 2)).isFullyHooked())
                .isTrue();
    }

    @ParameterizedTest
    @FieldSource("CLASSES")
    void oneUnhookedClassIsEnoughEvenIfAnotherLoaderHasItHooked(String unhooked) throws Exception {
        assertThat(new Loader(null, CLASSES).accept(CLASSES).isFullyHooked()).isTrue();
        List<String> others =
                CLASSES.stream().filter(name -> !name.equals(unhooked)).toList();

        assertThat(new Loader(null, CLASSES).accept(others).isFullyHooked()).isFalse();
    }

    @Test
    void aMissingClassIsNamed() throws Exception {
        assertThat(new Loader(null, List.of(NATIVE)).accept(CLASSES).isFullyHooked())
                .isFalse();
        assertThat(said.lines())
                .containsExactly(
                        "smc-agent: the epoll of copy stays on TCP: it has no class channel.epoll.LinuxSocket");
    }

    @Test
    void eachCopyIsRefusedAloudOnce() throws Exception {
        Loader loader = new Loader(null, CLASSES);

        NettyCopies.refuse(loader, "copy/", "first");
        NettyCopies.refuse(loader, "copy/", "repeated");
        NettyCopies.refuse(loader, "shaded/copy/", "another prefix");
        NettyCopies.refuse(new Loader(null, CLASSES), "copy/", "another loader");

        assertThat(said.lines())
                .containsExactly(
                        "smc-agent: the epoll of copy stays on TCP: first",
                        "smc-agent: the epoll of shaded.copy stays on TCP: another prefix",
                        "smc-agent: the epoll of copy stays on TCP: another loader");
    }

    /** Defines empty classes. */
    private static final class Loader extends ClassLoader {
        private final List<String> own;

        Loader(ClassLoader parent, List<String> own) {
            super(parent);
            this.own = own;
        }

        Loader accept(List<String> names) {
            names.forEach(name -> NettyCopies.accept(this, name));
            return this;
        }

        boolean isFullyHooked() throws ClassNotFoundException {
            return NettyCopies.isFullyHooked(loadClass(NATIVE.replace('/', '.')));
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!own.contains(name.replace('.', '/'))) {
                throw new ClassNotFoundException(name);
            }
            ClassWriter writer = new ClassWriter(0);
            writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, name.replace('.', '/'), null, "java/lang/Object", null);
            byte[] bytes = writer.toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        }
    }
}
