package io.nettysmc.benchmarks.load.aeron;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.logbuffer.FragmentHandler;
import io.nettysmc.benchmarks.load.Messages;
import java.nio.file.Path;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One end's publication and subscription, for messages of one size. As with a socket, each message is copied in, made
 * visible by itself, and copied out. Both calls spin until they can proceed.
 */
final class AeronPipe {
    private static final int TO_SERVER = 1;
    private static final int TO_CLIENT = 2;

    private final ExclusivePublication publication;
    private final Subscription subscription;
    private final UnsafeBuffer received;
    private final FragmentHandler copier;
    private final int size;

    AeronPipe(Path folder, boolean client, int size) {
        Aeron aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(folder.toString()));
        this.publication = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, client ? TO_SERVER : TO_CLIENT);
        this.subscription = aeron.addSubscription(CommonContext.IPC_CHANNEL, client ? TO_CLIENT : TO_SERVER);
        this.size = size;
        this.received = direct(Messages.ordinary(size));
        this.copier = (buffer, offset, length, header) -> received.putBytes(0, buffer, offset, length);
    }

    static UnsafeBuffer direct(byte[] bytes) {
        UnsafeBuffer buffer =
                new UnsafeBuffer(BufferUtil.allocateDirectAligned(bytes.length, BitUtil.CACHE_LINE_LENGTH));
        buffer.putBytes(0, bytes);
        return buffer;
    }

    void send(UnsafeBuffer message) {
        for (long result; (result = publication.offer(message, 0, size)) < 0; ) {
            if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
                throw new IllegalStateException(Publication.errorString(result));
            }
            Thread.onSpinWait();
        }
    }

    /** Returns the next message, in a buffer that the one after it will overwrite. */
    UnsafeBuffer receive() {
        while (subscription.poll(copier, 1) == 0) {
            Thread.onSpinWait();
        }
        return received;
    }

    boolean hasReceivedLast() {
        return received.getByte(size - 1) == Messages.END;
    }
}
