package io.nettysmc.engine;

import io.nettysmc.engine.linux.DaemonThreads;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Loads the classes of a connection and of its move to shared memory, on a thread of its own. A loop would otherwise
 * read and verify them in the middle of the program's first exchanges.
 */
final class Preloading {
    /** In the order of their first use. Each brings its nested classes. */
    static final List<String> CLASSES = List.of("""
            SmcSockets SmcSocket SocketInfo linux.InetSocket rendezvous.Syn stream.KernelTcpSocket stream.TcpSocket
            stream.Connection stream.Errors stream.TcpInput stream.TcpOutput stream.Receiver stream.DetourPolicy
            stream.Sender stream.Backlog stream.Corking stream.UserTimeout stream.OutputEnd stream.RingPath
            stream.ReturnToPlain stream.TcpPath stream.ConnectionReader stream.ConnectionWriter
            upgrade.Upgrade upgrade.StatusReporter upgrade.Negotiation upgrade.RetrySchedule upgrade.Threshold
            upgrade.Lifetimes upgrade.Candidate upgrade.Lease upgrade.RingSizes status.Traffic
            rendezvous.Endpoints rendezvous.NamespaceChannel rendezvous.UnixPlace rendezvous.SocketName
            rendezvous.Search rendezvous.Meeting rendezvous.Steps rendezvous.MeetingMessage rendezvous.PossessionProof
            rendezvous.Proof rendezvous.TokenState rendezvous.Secrets rendezvous.LocalPeer rendezvous.PeerProcess
            linux.UnixSocket linux.Disposal linux.TcpSockets linux.EpollWitness linux.SharedFile
            shm.ShmNegotiator shm.ShmMessage shm.ShmLink shm.Mailbox shm.Doorbell shm.Outlet shm.SegmentLayout
            shm.ShmConduit shm.Moderation shm.ReaderBlocks shm.Handover shm.Trimming
            ring.Rings ring.RingsListener ring.CloseState ring.Snapshot ring.SendRing ring.ReceiveRing ring.Cursor
            stream.Closer
            """.split("\\s"));

    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private Preloading() {}

    /** Only the first call does anything. */
    static void start() {
        try {
            if (!STARTED.getAndSet(true)) {
                new DaemonThreads("smc-preloading")
                        .newThread(Preloading::loadAll)
                        .start();
            }
        } catch (OutOfMemoryError ignored) {
            // The process may have no more threads, and the loops load what they need.
        }
    }

    private static void loadAll() {
        try {
            for (String name : CLASSES) {
                load(name);
            }
        } catch (ClassNotFoundException | LinkageError ignored) {
            // The class loader has been closed. A loop that needs the class will report that.
        }
    }

    static void load(String name) throws ClassNotFoundException {
        for (Class<?> member :
                Class.forName(Preloading.class.getPackageName() + '.' + name).getNestMembers()) {
            Class.forName(member.getName());
        }
    }
}
