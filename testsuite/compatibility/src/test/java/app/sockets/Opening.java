package app.sockets;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** The calls by which a program can connect or accept. Each ends in a socket that blocks, and is on no selector. */
public enum Opening {
    SOCKET,
    TIMED_SOCKET,
    CHANNEL,
    /** A channel's adaptor, with a time-out. */
    ADAPTOR,
    /** A channel that does not block, and waits on a selector. */
    SELECTED;

    /** The system property that names a key store with one certificate, and that store's password. */
    public static final String KEYS = "keystore";

    private static final int MILLIS = 60_000;
    private static SSLContext tls;

    public boolean isChannel() {
        return this != SOCKET && this != TIMED_SOCKET;
    }

    ServerSocket listen() throws IOException {
        ServerSocket listener = isChannel() ? ServerSocketChannel.open().socket() : new ServerSocket();
        listener.bind(address(0), 4096);
        listener.setSoTimeout(this == TIMED_SOCKET || this == ADAPTOR ? MILLIS : 0);
        return listener;
    }

    Socket accept(ServerSocket listener) throws IOException {
        ServerSocketChannel channel = listener.getChannel();
        if (this == SELECTED) {
            Selectors selectors = new Selectors();
            try (Closeable closing = selectors::close) {
                selectors.select(0, channel.configureBlocking(false), SelectionKey.OP_ACCEPT, -1);
            }
        }
        return this == CHANNEL || this == SELECTED ? channel.accept().socket() : listener.accept();
    }

    Socket connect(int port) throws IOException {
        Socket socket = isChannel() ? SocketChannel.open().socket() : new Socket();
        SocketChannel channel = socket.getChannel();
        switch (this) {
            case SOCKET -> socket.connect(address(port));
            case TIMED_SOCKET, ADAPTOR -> socket.connect(address(port), MILLIS);
            case CHANNEL -> channel.connect(address(port));
            case SELECTED -> {
                Selectors selectors = new Selectors();
                try (Closeable closing = selectors::close) {
                    channel.configureBlocking(false);
                    for (boolean done = channel.connect(address(port)); !done; done = channel.finishConnect()) {
                        selectors.select(0, channel, SelectionKey.OP_CONNECT, -1);
                    }
                }
                channel.configureBlocking(true);
            }
        }
        return socket;
    }

    static InetSocketAddress address(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    /** Puts TLS on top, and shakes hands. */
    static Socket secure(Socket socket, boolean client) throws IOException, GeneralSecurityException {
        SSLSocket secured = (SSLSocket) tls().getSocketFactory().createSocket(socket, "localhost", 0, true);
        secured.setUseClientMode(client);
        secured.startHandshake();
        return secured;
    }

    private static synchronized SSLContext tls() throws IOException, GeneralSecurityException {
        if (tls == null) {
            KeyStore store = KeyStore.getInstance(new File(System.getProperty(KEYS)), KEYS.toCharArray());
            KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
            keys.init(store, KEYS.toCharArray());
            TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(store);
            tls = SSLContext.getInstance("TLS");
            tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        }
        return tls;
    }
}
