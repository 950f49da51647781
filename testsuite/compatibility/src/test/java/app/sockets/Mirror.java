package app.sockets;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ThreadFactory;

/** An echo server with a thread for each connection. Its argument is the kind of threads. */
public final class Mirror {
    private Mirror() {}

    public static void main(String[] args) throws Exception {
        int port = start(Jvm.threads(args[0]));
        System.out.println("pid=" + ProcessHandle.current().pid() + "\nport=" + port);
        System.in.read();
    }

    /** Returns its port. */
    static int start(ThreadFactory threads) throws IOException {
        ServerSocket listener = Opening.SOCKET.listen();
        Jvm.start(threads, () -> {
            while (true) {
                Socket socket = listener.accept();
                Jvm.start(threads, () -> echo(socket));
            }
        });
        return listener.getLocalPort();
    }

    private static long echo(Socket socket) throws IOException {
        try (socket) {
            socket.setTcpNoDelay(true);
            return socket.getInputStream().transferTo(socket.getOutputStream());
        }
    }
}
