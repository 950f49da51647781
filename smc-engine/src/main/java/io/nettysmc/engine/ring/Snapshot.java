package io.nettysmc.engine.ring;

/**
 * What this end's next CDC says. The rings keep it current, so a fabric that has to wait for a slot sends the state
 * of the moment at which it gets one. The flags are those of CDC bytes 24 (high) and 25 (low).
 */
public final class Snapshot {
    /** The writer has filled the window, so every read is worth reporting. */
    public static final int WRITE_BLOCKED = 0x8000;
    /** The producer cursor lies just past an urgent byte. Never sent. */
    public static final int URGENT_PRESENT = 0x2000;
    /** The writer wants the consumer cursor whatever the update rule says. */
    public static final int UPDATE_REQUESTED = 0x1000;

    public static final int DONE_WRITING = 0x80;
    public static final int CLOSED = 0x40;
    public static final int ABORTED = 0x20;
    /** An extension: this end writes to the ring no more, although its stream may go on elsewhere. */
    public static final int LEFT = 0x10;
    /** An extension, with {@link #LEFT}: this end has turned fabrics off, and will not come back soon. */
    public static final int DISABLED = 0x08;
    /** After any of these, the sender never touches the receiver's RMB again. */
    public static final int FINAL = CLOSED | ABORTED | LEFT;
    /** Once raised, these repeat in every later CDC. */
    public static final int STATE = DONE_WRITING | FINAL | DISABLED;

    long produced;
    long producer;
    long consumer;
    long base;
    long origin;
    int flags;

    /** The count behind {@link #producer}. Bytes up to it are in the sndbuf. */
    public long produced() {
        return produced;
    }

    public long producer() {
        return producer;
    }

    public long consumer() {
        return consumer;
    }

    public long base() {
        return base;
    }

    /** The count that lies at the start of the ring. It changes only where rings can be rewound. */
    public long origin() {
        return origin;
    }

    public int flags() {
        return flags;
    }
}
