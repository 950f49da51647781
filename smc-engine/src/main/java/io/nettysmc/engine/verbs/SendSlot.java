package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvQP;
import java.io.IOException;

/** A device's {@link Post}, with its work requests made beforehand. */
final class SendSlot implements Post {
    private static final int INLINE = 8;
    private static final int MAX_WRITES = MAX_REQUESTS - 1;

    private final Region messages;
    private final int messageOffset;
    private final int inlineBytes;

    /** By their number of writes. DiSNI fixes a chain's opcodes when it is made, so each shape has its own. */
    private final SendChain[] chains = new SendChain[MAX_WRITES + 1];

    private final SendChain emptyWrite;

    // The writes that wait for the send.
    private final int[] lengths = new int[MAX_WRITES];
    private int staged;

    SendSlot(IbvQP pair, int inlineBytes, Region messages, int messageOffset) throws IOException {
        this.messages = messages;
        this.messageOffset = messageOffset;
        this.inlineBytes = inlineBytes;
        for (int writes = 0; writes <= MAX_WRITES; writes++) {
            chains[writes] = SendChain.ofMessage(pair, writes);
        }
        emptyWrite = SendChain.ofEmptyWrite(pair);
    }

    @Override
    public SendSlot write(Region source, int offset, int length, long remoteAddress, int rkey) {
        int before = unstage();
        long address = addressOf(source, offset, length);
        if (before == MAX_WRITES) {
            throw new IllegalStateException("a post takes at most two writes");
        }
        // Whether another write follows is not known yet, so this one goes into each chain that may be posted.
        for (int writes = before + 1; writes <= MAX_WRITES; writes++) {
            chains[writes].setSegment(before, address, length, source.lkey());
            chains[writes].setTarget(before, remoteAddress, rkey);
        }
        lengths[before] = length;
        staged = before + 1;
        return this;
    }

    @Override
    public int send(int length, long wrId, int flags) throws IOException {
        int writes = unstage();
        SendChain chain = chains[writes];
        for (int i = 0; i < writes; i++) {
            chain.setRequest(i, wrId, inlineIfFits(lengths[i]));
        }
        chain.setSegment(writes, addressOf(messages, messageOffset, length), length, messages.lkey());
        chain.setRequest(writes, wrId, flags | inlineIfFits(length));
        chain.post();
        return writes + 1;
    }

    @Override
    public void probe(long wrId) throws IOException {
        emptyWrite.setRequest(0, wrId, SIGNALLED);
        emptyWrite.post();
    }

    /** Every step starts with this, so that one that throws leaves nothing staged. */
    private int unstage() {
        int writes = staged;
        staged = 0;
        return writes;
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
