package io.nettysmc.engine.stream;

import io.nettysmc.engine.status.Refusal;

/** Parts for tests that drive a {@link Connection} with no upgrade above it. */
public final class Streams {
    public static final Connection.Observer NO_OBSERVER = new Connection.Observer() {
        @Override
        public void onTcpTraffic(long bytes) {}

        @Override
        public void onWoken() {}

        @Override
        public void onDetached(Refusal why) {}
    };

    /** The input is records from its first byte. */
    static final InputBoundary RECORDS_AT_ONCE = new InputBoundary() {
        @Override
        public long plainBytes(TcpSocket from, long offset, boolean ended) {
            return REACHED;
        }

        @Override
        public boolean isVoid() {
            return false;
        }
    };

    private Streams() {}
}
