package io.nettysmc.engine.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class DaemonThreadsTest {
    private final InheritableThreadLocal<String> context = new InheritableThreadLocal<>();

    @Test
    void aThreadTakesNothingFromItsMaker() throws Exception {
        CompletableFuture<String> inherited = new CompletableFuture<>();
        FutureTask<Thread> making = new FutureTask<>(() -> {
            context.set("the program's");
            return new DaemonThreads("smc-test").newThread(() -> inherited.complete(context.get()));
        });
        Thread maker = new Thread(new ThreadGroup("program"), making);
        maker.setPriority(Thread.MIN_PRIORITY);
        maker.setContextClassLoader(new ClassLoader() {});
        maker.start();
        Thread thread = making.get();

        assertThat(thread.isDaemon()).isTrue();
        assertThat(thread.getThreadGroup().getParent()).isNull();
        assertThat(thread.getPriority()).isEqualTo(Thread.NORM_PRIORITY);
        assertThat(thread.getContextClassLoader()).isSameAs(DaemonThreads.class.getClassLoader());
        assertThat(thread.getUncaughtExceptionHandler())
                .as("a group hands exceptions to the program's default handler")
                .isNotInstanceOf(ThreadGroup.class);
        thread.start();
        assertThat(inherited.get()).isNull();
    }
}
