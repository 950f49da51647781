package io.nettysmc.benchmarks.run;

import io.nettysmc.benchmarks.load.Stock;
import io.nettysmc.benchmarks.plan.Case;
import io.nettysmc.benchmarks.plan.Workload;
import io.nettysmc.benchmarks.worker.Protocol.Command;
import io.nettysmc.benchmarks.worker.Protocol.Outcome;
import io.nettysmc.benchmarks.worker.Protocol.Ready;
import io.nettysmc.benchmarks.worker.Protocol.Setup;
import io.nettysmc.benchmarks.worker.Protocol.Step;
import io.nettysmc.benchmarks.worker.Usage;
import io.nettysmc.engine.linux.Rollback;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The two JVMs of one case, or of several that share them. */
final class Pair implements AutoCloseable {
    private final WorkerLink server;
    private final WorkerLink client;
    private final @Nullable Containers containers;

    Pair(Settings settings, Workload workload, Case subject) throws IOException {
        String name = workload.name() + "-" + subject.jvms();
        Stock stock = subject.scenario().stock();
        if (stock != null) {
            // Built here, since a worker has too little time for that.
            Stock.classPathOf(stock.server());
            Stock.classPathOf(stock.client());
        }
        Place cores = workload.host() == Workload.Host.ONE_CORE
                ? Place.firstCore(settings.host())
                : Place.anyCore(settings.host());
        Place usual = cores.with(subject.scenario().variant());
        try (Rollback rollback = new Rollback()) {
            containers = subject.scenario().containers() ? rollback.hold(new Containers(), Containers::close) : null;
            Place serverPlace = containers == null ? usual : containers.place(/* server= */ true);
            Place clientPlace = containers == null ? usual : containers.place(/* server= */ false);
            server = rollback.hold(
                    settings.agentPort() == 0
                            ? WorkerLink.local(settings, name, "server", serverPlace, subject.server())
                            : WorkerLink.remoteServer(settings),
                    WorkerLink::close);
            client = WorkerLink.local(settings, name, "client", clientPlace, subject.client());
            rollback.commit();
        }
    }

    void connect(Case subject) throws IOException, InterruptedException {
        Ready ready = server.call(new Setup(subject.server(), subject.scenario(), null), Ready.class);
        client.call(new Setup(subject.client(), subject.scenario(), ready.address()), Ready.class);
        if (subject.scenario().idleConnections() > 0) {
            // This makes every case's connections old, as a service's are. Storing into an old object costs more, and
            // only the cases with many connections would otherwise pay that.
            client.call(Command.of(Step.COLLECT), Ready.class);
            server.call(Command.of(Step.COLLECT), Ready.class);
        }
    }

    Sample round(Case subject, long nanos, boolean paced) throws IOException, InterruptedException {
        beginRound(subject, nanos, paced);
        return endRound(nanos);
    }

    void beginRound(Case subject, long nanos, boolean paced) throws IOException, InterruptedException {
        server.call(Command.of(Step.BEGIN), Ready.class);
        client.send(new Command(Step.RUN, nanos, paced, subject.scenario()));
    }

    Sample endRound(long nanos) throws IOException, InterruptedException {
        Outcome outcome = client.receive(Outcome.class, nanos);
        return new Sample(outcome, server.call(Command.of(Step.END), Usage.class));
    }

    /** The server goes first. On RDMA the end of a process resets its peer, which only a server would complain of. */
    @Override
    public void close() {
        server.close();
        client.close();
        if (containers != null) {
            containers.close();
        }
    }
}
