package io.nettysmc.engine.verbs;

import com.ibm.disni.verbs.IbvQP;
import java.io.IOException;

/** A device's {@link Post}, with its work requests made beforehand. */
final class SendSlot implements Post {

    private static final int INLINE = 8;

    private final Region messages;
    private final int messageOffset;
    private final int inlineBytes;

    // DiSNI fixes a chain's opcodes when it is made, so each shape has its own.
    private final SendChain messageOnly;
    private final SendChain oneWrite;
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

    SendSlot(IbvQP pair, int inlineBytes, Region messages, int messageOffset) throws IOException {
        this.messages = messages;
        this.messageOffset = messageOffset;
        this.inlineBytes = inlineBytes;
        messageOnly = SendChain.ofMessage(pair, 0);
        oneWrite = SendChain.ofMessage(pair, 1);
        twoWrites = SendChain.ofMessage(pair, 2);
        emptyWrite = SendChain.ofEmptyWrite(pair);
        staged = messageOnly;
    }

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
            throw new IllegalStateException("a post takes at most two writes");
        }
        return this;
    }

    @Override
    public int send(int length, long wrId, int flags) throws IOException {
        SendChain chain = unstage();
        if (chain != messageOnly) {
            chain.setSegment(0, firstAddress, firstLength, firstLkey);
            chain.setTarget(0, firstRemoteAddress, firstRkey);
            chain.setRequest(0, wrId, inlineIfFits(firstLength));
            if (chain == twoWrites) {
                chain.setRequest(1, wrId, inlineIfFits(secondLength));
            }
        }
        chain.setSegment(chain.requests() - 1, addressOf(messages, messageOffset, length), length, messages.lkey());
        chain.setRequest(chain.requests() - 1, wrId, flags | inlineIfFits(length));
        chain.post();
        return chain.requests();
    }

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
