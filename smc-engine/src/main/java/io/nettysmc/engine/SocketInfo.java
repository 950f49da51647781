package io.nettysmc.engine;

import io.nettysmc.engine.linux.InetSocket;
import io.nettysmc.engine.linux.SocketOptions;
import io.nettysmc.engine.settings.SocketSettings;
import io.nettysmc.engine.status.Status;
import io.nettysmc.engine.status.Traffic;
import io.nettysmc.engine.stream.Connection;
import io.nettysmc.engine.upgrade.Upgrade;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** What any thread may ask of an {@link SmcSocket}. */
public final class SocketInfo {
    volatile @Nullable InetSocketAddress local;
    volatile @Nullable InetSocketAddress remote;

    private final InetSocket socket;
    private final Connection connection;
    private final Upgrade upgrade;

    SocketInfo(InetSocket socket, Connection connection, Upgrade upgrade) {
        this.socket = socket;
        this.connection = connection;
        this.upgrade = upgrade;
    }

    public SocketSettings settings() {
        return connection.settings();
    }

    public SocketOptions options() {
        return socket.options();
    }

    public Status status() {
        return upgrade.status();
    }

    /** From another thread, the counts may lag a little. */
    public Traffic traffic() {
        return connection.traffic();
    }

    /** Null until it is bound or connecting. */
    public @Nullable InetSocketAddress localAddress() {
        return local;
    }

    /** Null until TCP has connected. */
    public @Nullable InetSocketAddress remoteAddress() {
        return remote;
    }
}
