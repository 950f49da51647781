package io.nettysmc.benchmarks.load.ring;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.logbuffer.FragmentHandler;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.agrona.concurrent.UnsafeBuffer;

/** One end's publication and subscription on Aeron's IPC, which serve as both of its pipes. */
final class AeronPipe implements Pipe {
    private static final int TO_SERVER = 1;
    private static final int TO_CLIENT = 2;

    private final ExclusivePublication publication;
    private final Subscription subscription;
    private final UnsafeBuffer source = new UnsafeBuffer();
    private final UnsafeBuffer target = new UnsafeBuffer();
    private final FragmentHandler copier =
            (buffer, offset, length, header) -> target.putBytes(0, buffer, offset, length);
    private final int size;

    AeronPipe(Path folder, boolean client, int size) {
        Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(folder.toString()));
        this.publication = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, client ? TO_SERVER : TO_CLIENT);
        this.subscription = aeron.addSubscription(CommonContext.IPC_CHANNEL, client ? TO_CLIENT : TO_SERVER);
        this.size = size;
    }

    @Override
    public void send(ByteBuffer message) {
        point(source, message);
        for (long result; (result = publication.offer(source, 0, size)) < 0; ) {
            if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
                throw new IllegalStateException(Publication.errorString(result));
            }
            Thread.onSpinWait();
        }
    }

    @Override
    public void receive(ByteBuffer message) {
        point(target, message);
        while (subscription.poll(copier, 1) == 0) {
            Thread.onSpinWait();
        }
    }

    @SuppressWarnings("ReferenceEquality") // Only the same buffer has the same address.
    private static void point(UnsafeBuffer view, ByteBuffer message) {
        if (view.byteBuffer() != message) {
            view.wrap(message);
        }
    }
}
