package io.nettysmc.testsuite.support;

import static io.nettysmc.testsuite.support.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.testsupport.Checkout;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** This build's agent, which a {@link Peer} may run under. Its epoll nodes then look for their peers at once. */
public final class Agent {
    private Agent() {}

    public static Peer start(String... jvmOptions) {
        return start(List.of(), jvmOptions);
    }

    /** See {@link Peer#start(List, String...)}. Its node is on epoll. */
    public static Peer start(List<String> launcher, String... jvmOptions) {
        Stream<String> own = Stream.of(Checkout.AGENT_FLAG, "-Dio.nettysmc.upgradeThreshold=0");
        return Peer.start(launcher, Stream.concat(own, Stream.of(jvmOptions)).toArray(String[]::new))
                .use(Node::epoll);
    }

    /** Whether this JVM has it. */
    public static boolean isHere() {
        return Agent.class.getResource("/io/nettysmc/agent/Premain.class") != null;
    }

    /** One of its counters in this JVM. */
    public static long count(String name) {
        return (Long) counters().get(name);
    }

    public static Map<?, ?> counters() {
        try {
            return (Map<?, ?>) Class.forName("io.nettysmc.agent.Premain")
                    .getMethod("counters")
                    .invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError("This JVM has no agent", e);
        }
    }

    public static void awaitCount(String name, long least) {
        eventually(() -> assertThat(count(name)).as(name).isGreaterThanOrEqualTo(least));
    }
}
