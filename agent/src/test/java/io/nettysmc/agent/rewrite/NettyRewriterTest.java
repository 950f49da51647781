package io.nettysmc.agent.rewrite;

import static io.nettysmc.agent.rewrite.Rewriting.changed;
import static io.nettysmc.agent.rewrite.Rewriting.fileOf;
import static io.nettysmc.agent.rewrite.Rewriting.parse;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.H_INVOKESTATIC;

import io.netty.channel.unix.Socket;
import io.nettysmc.agent.emulation.Said;
import java.io.IOException;
import java.lang.instrument.IllegalClassFormatException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Rewrites Netty's real classes, and forms of them in which a call could miss its hook. */
class NettyRewriterTest {
    private static final String SOCKET = "io/netty/channel/unix/Socket";
    private static final Handle SEND = new Handle(H_INVOKESTATIC, SOCKET, "sendAddress", "(IJII)I", false);
    private static final Handle OTHER = new Handle(H_INVOKESTATIC, "Other", "link", "()V", false);

    @RegisterExtension
    final Said said = new Said();

    private final Rewriting jvm = new Rewriting();
    private final ClassLoader loader = new RewritingLoader();

    @BeforeEach
    void install() {
        NettyRewriter.install(jvm.instrumentation(unchanged -> {}));
    }

    @ParameterizedTest
    @ValueSource(strings = {"unix/FileDescriptor", "unix/Socket", "epoll/Native", "epoll/LinuxSocket"})
    void onlyWrappersCallTheNativesThatTouchAStream(String role) throws Exception {
        // The second name has the same length, so that replacing it shades a class's file.
        for (String prefix : List.of("io/netty/", "my/shade/")) {
            String file = new String(fileOf("io/netty/channel/" + role), ISO_8859_1).replace("io/netty/", prefix);

            ClassNode rewritten = parse(jvm.transform(loader, prefix + "channel/" + role, file.getBytes(ISO_8859_1)));

            assertThat(callersOfNatives(rewritten)).isNotEmpty().allMatch(name -> name.startsWith("smc$"));
        }
        assertThat(said.lines()).isEmpty();
    }

    private static Stream<String> callersOfNatives(ClassNode type) {
        List<String> natives = type.methods.stream()
                .filter(method -> (method.access & ACC_NATIVE) != 0 && !NettySites.isHarmless(method.name))
                .map(method -> type.name + method.name + method.desc)
                .toList();
        return type.methods.stream()
                .filter(method -> Stream.of(method.instructions.toArray())
                        .anyMatch(step -> step instanceof MethodInsnNode call
                                && natives.contains(call.owner + call.name + call.desc)))
                .map(method -> method.name);
    }

    /** Asking for a class's methods links it, which verifies its code and runs none. */
    @ParameterizedTest
    @ValueSource(
            strings = {"unix.FileDescriptor", "unix.Socket", "epoll.Native", "epoll.LinuxSocket", "epoll.EpollIoHandler"
            })
    void theJvmVerifiesWhatIsRewritten(String role) throws Exception {
        assertThat(loader.loadClass("io.netty.channel." + role).getDeclaredMethods())
                .anyMatch(method -> method.getName().startsWith("smc$"));
    }

    static Stream<Arguments> bypasses() {
        String reference = "a method reference could call the native method sendAddress";
        return Stream.of(
                bypass("sendToPeer(IJI)I is unknown", socket -> addNative(socket, "sendToPeer", "(IJI)I")),
                bypass("getBytes(I)[B is unknown", socket -> addNative(socket, "getBytes", "(I)[B")),
                bypass("sendAddress(IJJ)J is unknown", socket -> addNative(socket, "sendAddress", "(IJJ)J")),
                bypass("shutdown(IZZ)I is unknown", socket -> nativeOf(socket, "shutdown").access &= ~ACC_PRIVATE),
                bypass("its nested classes could call", socket -> socket.visitNestMember(SOCKET + "$Writer")),
                bypass("its nested classes could call", socket -> socket.visitNestHost("Outer")),
                bypass(reference, socket -> newMethod(socket).visitLdcInsn(SEND)),
                bypass(reference, socket -> newMethod(socket).visitInvokeDynamicInsn("get", "()V", OTHER, SEND)),
                bypass(reference, socket -> newMethod(socket).visitLdcInsn(new ConstantDynamic("c", "I", OTHER, SEND))),
                bypass(
                        "it has no call of shutdown",
                        socket -> socket.methods.removeIf(method -> method.name.equals("shutdown"))));
    }

    private static Arguments bypass(String complaint, Consumer<ClassNode> change) {
        return arguments(complaint, change);
    }

    private static void addNative(ClassNode type, String name, String signature) {
        type.visitMethod(ACC_PRIVATE | ACC_STATIC | ACC_NATIVE, name, signature, null, null);
    }

    private static MethodNode nativeOf(ClassNode type, String name) {
        return type.methods.stream()
                .filter(method -> method.name.equals(name) && (method.access & ACC_NATIVE) != 0)
                .findAny()
                .orElseThrow();
    }

    private static MethodVisitor newMethod(ClassNode type) {
        return type.visitMethod(ACC_STATIC, "added", "()V", null, null);
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("bypasses")
    void aClassThatCouldMissAHookIsLeftAlone(String complaint, Consumer<ClassNode> change) throws Exception {
        assertRefused(SOCKET, changed(fileOf(SOCKET), change), complaint);
    }

    @Test
    void soIsAFileRegionWithOtherFields() throws Exception {
        String name = "io/netty/channel/DefaultFileRegion";
        byte[] file = changed(fileOf(name), region -> region.fields.removeIf(field -> field.name.equals("file")));

        assertRefused(name, file, "its fields are unknown");
    }

    @Test
    void soIsAClassThatCannotBeRead() throws Exception {
        assertRefused(SOCKET, Arrays.copyOf(fileOf(SOCKET), 100), "Exception");
    }

    private void assertRefused(String name, byte[] file, String complaint) throws Exception {
        assertThat(jvm.transform(loader, name, file)).isNull();
        assertThat(said.lines()).singleElement().asString().contains("the epoll of io.netty stays on TCP", complaint);
    }

    @Test
    void otherClassesPassInSilence() throws Exception {
        assertThat(jvm.transform(loader, "io/netty/channel/Channel", fileOf("io/netty/channel/Channel")))
                .isNull();
        assertThat(jvm.transform(loader, null, fileOf(SOCKET))).isNull();
        assertThat(said.lines()).isEmpty();
    }

    @Test
    void aCopyThatWasLoadedFirstIsToldOfTheCure() throws Exception {
        NettyRewriter.install(jvm.instrumentation(unchanged -> {}, String.class, Socket.class));

        assertThat(said.lines()).singleElement().asString().contains("io.netty stays on TCP", "-javaagent flag first");
    }

    /** Defines Netty anew, through the rewriter. */
    private final class RewritingLoader extends ClassLoader {
        RewritingLoader() {
            super(getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                byte[] file = fileOf(name.replace('.', '/'));
                byte[] rewritten = jvm.transform(this, name.replace('.', '/'), file);
                byte[] result = rewritten == null ? file : rewritten;
                return defineClass(name, result, 0, result.length);
            } catch (IOException | IllegalClassFormatException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
