package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvQP;
import java.io.IOException;

/**
 * Preallocated work requests for one message, and for the RDMA writes that precede it. Stage the writes, and
 * {@link #send} posts everything in one call:
 *
 * <pre>{@code
 * slot.send(...);
 * slot.write(...).send(...);
 * slot.write(...).gather(...).send(...);   // one write from two places
 * slot.write(...).write(...).send(...);
 * }</pre>
 *
 * <p>Writes are unsignalled, and a single segment that fits goes inline. Leave the message's bytes and the writes'
 * sources alone until this post, or a later one, has completed. A failed or flushed request completes even if
 * unsignalled, so the post's {@code wrId} may then appear once for each of its requests.
 */
public final class SendSlot implements Post {
    /** Asks for a completion. */
    public static final int SIGNALLED = 2;

    /** Wakes a peer whose queue is armed for solicited events only. */
    public static final int SOLICITED = 4;

    /** The most places in the send queue that one post takes. */
    public static final int MAX_REQUESTS = 3;

    private static final int INLINE = 8;

    private final MemoryRegion messages;
    private final int messageOffset;
    private final int inlineBytes;
    private final boolean canGather;

    // DiSNI fixes a chain's opcodes and segment counts when it is made, so each shape has its own.
    private final SendChain messageOnly;
    private final SendChain oneWrite;
    private final SendChain gatheredWrite;
    private final SendChain twoWrites;
    private final SendChain emptyWrite;

    private SendChain staged;

    // The first write waits here, since its chain depends on what follows it.
    private long firstAddress;
    private int firstLength;
    private int firstLkey;
    private long firstRemoteAddress;
    private int firstRkey;
    private int secondLength;

    SendSlot(IbvQP pair, QueuePair.Capacity capacity, MemoryRegion messages, int messageOffset) throws IOException {
        this.messages = messages;
        this.messageOffset = messageOffset;
        inlineBytes = capacity.inlineBytes();
        canGather = capacity.sendSegments() >= 2;
        messageOnly = new SendChain(pair, true);
        oneWrite = new SendChain(pair, true, 1);
        gatheredWrite = new SendChain(pair, true, 2);
        twoWrites = new SendChain(pair, true, 1, 1);
        emptyWrite = new SendChain(pair, false, 0);
        staged = messageOnly;
    }

    /** Stages a write of at least one byte. */
    @Override
    public SendSlot write(Region source, int offset, int length, long remoteAddress, int rkey) {
        SendChain before = unstage();
        long address = addressOf(source, offset, length);
        if (before == messageOnly) {
            firstAddress = address;
            firstLength = length;
            firstLkey = source.lkey();
            firstRemoteAddress = remoteAddress;
            firstRkey = rkey;
            staged = oneWrite;
        } else if (before == oneWrite) {
            twoWrites.setSegment(1, address, length, source.lkey());
            twoWrites.setTarget(1, remoteAddress, rkey);
            secondLength = length;
            staged = twoWrites;
        } else {
            throw new IllegalStateException("a post takes at most two segments");
        }
        return this;
    }

    /** Adds a second segment to the one staged write. Its bytes land right behind those of the first. */
    @Override
    public SendSlot gather(Region source, int offset, int length) {
        if (unstage() != oneWrite || !canGather) {
            throw new IllegalStateException("gathering needs exactly one staged write, and two segments granted");
        }
        gatheredWrite.setSegment(1, addressOf(source, offset, length), length, source.lkey());
        staged = gatheredWrite;
        return this;
    }

    /**
     * Posts the staged writes, and then the first {@code length} bytes of this slot's message. If this fails, some of
     * the writes may have been posted.
     *
     * @param flags any of {@link #SIGNALLED} and {@link #SOLICITED}
     * @return the number of work requests posted
     */
    @Override
    public int send(int length, long wrId, int flags) throws IOException {
        SendChain chain = unstage();
        if (chain != messageOnly) {
            chain.setSegment(0, firstAddress, firstLength, firstLkey);
            chain.setTarget(0, firstRemoteAddress, firstRkey);
            // Before rdma-core 44, irdma sends only the first segment of an inline write, and reports success.
            chain.setRequest(0, wrId, chain == gatheredWrite ? 0 : inlineIfFits(firstLength));
            if (chain == twoWrites) {
                chain.setRequest(1, wrId, inlineIfFits(secondLength));
            }
        }
        chain.setSegment(chain.segments() - 1, addressOf(messages, messageOffset, length), length, messages.lkey());
        chain.setRequest(chain.requests() - 1, wrId, flags | inlineIfFits(length));
        chain.post();
        return chain.requests();
    }

    /**
     * Posts one signalled write of no bytes. It succeeds if the peer's queue pair is alive, and needs no key, receive
     * or action there.
     */
    @Override
    public void probe(long wrId) throws IOException {
        emptyWrite.setRequest(0, wrId, SIGNALLED);
        emptyWrite.post();
    }

    /** Every step starts with this, so that one that throws leaves nothing staged. */
    private SendChain unstage() {
        SendChain chain = staged;
        staged = messageOnly;
        return chain;
    }

    private int inlineIfFits(long length) {
        return length <= inlineBytes ? INLINE : 0;
    }

    /** Refuses an empty segment, since some adapters read a length of 0 as 2 GiB. */
    private static long addressOf(Region region, int offset, int length) {
        if (length == 0) {
            throw new IllegalArgumentException("a segment must not be empty");
        }
        return region.addressOf(offset, length);
    }
}
