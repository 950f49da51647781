package app.sockets;

import static java.lang.Integer.parseInt;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketOption;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;

/**
 * One end of one connection after another, which does as its standard input says, and answers each line with one. A
 * line is one of the commands in {@link #obey}, or a lane's name and a {@link #call} to make on that thread.
 */
public final class Interpreter {
    /** The options that only the program changes. The kernel tunes the buffers' sizes. */
    private static final List<String> STEADY =
            List.of("SO_KEEPALIVE", "TCP_KEEPIDLE", "TCP_KEEPINTERVAL", "TCP_KEEPCOUNT", "SO_LINGER", "IP_TOS");

    private static final String DONE = "done";

    private final Map<String, Lane> lanes = new HashMap<>();
    private ThreadFactory threads;
    private Opening opening;
    private ServerSocket listener;
    private Socket socket;
    private Streams streams;

    private Interpreter() {}

    public static void main(String[] args) throws Exception {
        Interpreter interpreter = new Interpreter();
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = lines.readLine()) != null; ) {
            System.out.println(interpreter.obey(List.of(line.split(" "))));
        }
    }

    private Object obey(List<String> words) throws Exception {
        switch (words.get(0)) {
            case "begin" -> begin(words.get(1), Opening.valueOf(words.get(2)));
            case "start" -> lane(words.get(1)).start(() -> call(words.subList(2, words.size())));
            case "blocked" ->
                lane(words.get(1)).awaitBlocked(parseInt(words.get(2)), () -> streams.sent() + streams.received());
            case "interrupt" -> lane(words.get(1)).interrupt();
            default -> {
                return answer(words);
            }
        }
        return DONE;
    }

    private Object answer(List<String> words) throws Exception {
        return switch (words.get(0)) {
            case "pid" -> ProcessHandle.current().pid();
            case "counter" -> Jvm.counter(words.get(1));
            case "await" -> {
                Jvm.eventually(() -> Jvm.counter(words.get(1)) == parseInt(words.get(2)));
                yield Jvm.counter(words.get(1));
            }
            case "sent" -> streams.sent();
            case "received" -> streams.received();
            case "join" -> lane(words.get(1)).join();
            default -> {
                lane(words.get(0)).start(() -> call(words.subList(1, words.size())));
                yield lane(words.get(0)).join();
            }
        };
    }

    private void begin(String kindOfThreads, Opening next) throws Exception {
        if (socket != null) {
            close();
            streams.selectors.close();
        }
        lanes.values().forEach(Lane::close);
        lanes.clear();
        threads = Jvm.threads(kindOfThreads);
        opening = next;
    }

    private Lane lane(String name) {
        return lanes.computeIfAbsent(name, absent -> new Lane(threads));
    }

    /** Calls that are joined by {@code then} follow each other at once, and the last one gives the outcome. */
    private Object call(List<String> words) throws Exception {
        int then = words.indexOf("then");
        if (then >= 0) {
            call(words.subList(0, then));
            return call(words.subList(then + 1, words.size()));
        }
        String[] word = words.toArray(String[]::new);
        return switch (word[0]) {
            case "listen" -> (listener = opening.listen()).getLocalPort();
            case "read" -> read(parseInt(word[1]), Way.valueOf(word[2]), parseInt(word[3]));
            case "readOnce" -> streams.readOnce(parseInt(word[1]), Way.valueOf(word[2]), parseInt(word[3]));
            case "drain" -> streams.read(Long.MAX_VALUE, Way.valueOf(word[1]), parseInt(word[2])) ? "" : "end";
            case "writeWhole" -> streams.write(parseInt(word[1]), Way.valueOf(word[2]), -1);
            case "flood" -> streams.writeUntilFailure(parseInt(word[1]), Way.valueOf(word[2]), parseInt(word[3]));
            case "available" -> {
                Jvm.eventually(() -> streams.available() >= parseInt(word[1]));
                yield streams.available();
            }
            case "select" ->
                streams.selectors.select(parseInt(word[1]), channel(), parseInt(word[2]), parseInt(word[3]));
            case "selectUntil" ->
                streams.selectors.selectUntil(parseInt(word[1]), channel(), parseInt(word[2]), parseInt(word[3]));
            case "option" -> setOption(word[1], word[2]);
            case "describe" -> describe();
            default -> {
                act(word);
                yield DONE;
            }
        };
    }

    private void act(String[] word) throws Exception {
        switch (word[0]) {
            case "accept" -> {
                try (ServerSocket closing = listener) {
                    use(opening.accept(listener));
                }
            }
            case "connect" -> use(opening.connect(parseInt(word[1])));
            case "secure" -> use(Opening.secure(socket, word[1].equals("client")));
            case "write" -> streams.write(parseInt(word[1]), Way.valueOf(word[2]), parseInt(word[3]));
            case "ping" -> streams.ping();
            case "pong" -> streams.pong();
            case "urgent" -> streams.sendUrgent(Boolean.parseBoolean(word[1]));
            case "inline" -> socket.setOOBInline(true);
            case "blocking" -> channel().configureBlocking(Boolean.parseBoolean(word[1]));
            case "cancel" -> streams.selectors.cancel(channel());
            case "flush" -> streams.selectors.flush();
            case "wakeup" -> streams.selectors.get(parseInt(word[1])).wakeup();
            case "closeSelector" -> streams.selectors.get(parseInt(word[1])).close();
            case "interruptSelf" -> Thread.currentThread().interrupt();
            case "shutdownInput" -> socket.shutdownInput();
            case "shutdownOutput" -> socket.shutdownOutput();
            case "close" -> close();
            default -> throw new AssertionError("There is no call " + word[0]);
        }
    }

    /** With Nagle's algorithm, what a reset discards would depend on a timer. */
    private void use(Socket opened) throws IOException {
        socket = opened;
        socket.setTcpNoDelay(true);
        streams = new Streams(socket);
    }

    /** With a time-out, the close of a TLS socket would wait that long for its peer. */
    private void close() throws IOException {
        if (socket instanceof SSLSocket && !socket.isClosed()) {
            socket.setSoTimeout(0);
        }
        socket.close();
    }

    private SocketChannel channel() {
        return socket.getChannel();
    }

    private String read(int count, Way way, int selector) {
        long before = streams.received();
        String ending;
        try {
            ending = streams.read(count, way, selector) ? "" : ", end";
        } catch (IOException e) {
            ending = ", " + e;
        }
        return streams.received() - before + " bytes" + ending;
    }

    private Object setOption(String name, String value) throws IOException {
        SocketOption<Object> option = option(name);
        Object typed = Boolean.class.equals(option.type()) ? Boolean.valueOf(value) : (Object) Integer.valueOf(value);
        return socket.setOption(option, typed).getOption(option);
    }

    @SuppressWarnings("unchecked")
    private SocketOption<Object> option(String name) {
        return (SocketOption<Object>) socket.supportedOptions().stream()
                .filter(option -> option.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private List<Object> describe() throws IOException {
        Stream.Builder<Object> facts = Stream.builder();
        facts.add(socket.isClosed()).add(socket.isInputShutdown()).add(socket.isOutputShutdown());
        if (!socket.isClosed()) {
            for (String name : STEADY) {
                facts.add(socket.getOption(option(name)));
            }
            facts.add(socket.getKeepAlive())
                    .add(socket.getSoLinger())
                    .add(socket instanceof SSLSocket || socket.getOOBInline());
        }
        return facts.build().toList();
    }
}
