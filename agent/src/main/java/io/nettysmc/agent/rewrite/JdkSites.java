package io.nettysmc.agent.rewrite;

import static io.nettysmc.agent.rewrite.Wrappers.around;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The places in {@code sun.nio.ch} that are hooked, on the release that is running. Each must be there. */
final class JdkSites {
    /** Another release may have a way to a socket that no check here could find. */
    static final Set<Integer> KNOWN_RELEASES = Set.of(17, 21, 22, 23, 24, 25);

    private static final int RELEASE = Runtime.version().feature();

    private static final String FD = "Ljava/io/FileDescriptor;";
    private static final String FAMILY = "Ljava/net/ProtocolFamily;";
    private static final String OPTION = "Ljava/net/SocketOption;";
    private static final String OBJECT = "Ljava/lang/Object;";

    private static final String CHANNEL = "SocketChannelImpl>";
    private static final String SOCKET = "NioSocketImpl>";
    private static final String LISTENER = "ServerSocketChannelImpl>";
    private static final String SELECTOR = "EPollSelectorImpl>";

    /** The method whose end is hooked. */
    static final String WAKE_UP = "EPollSelectorImpl.wakeup()Ljava/nio/channels/Selector;";

    /** The methods whose start is noted, by class, name and type. */
    static final Map<String, Prologue> NOTED = Map.of(
            "SelectorImpl.register(Ljava/nio/channels/spi/AbstractSelectableChannel;ILjava/lang/Object;)"
                    + "Ljava/nio/channels/SelectionKey;",
            Prologue.noting("onKey"),
            "EPollSelectorImpl.implClose()V",
            Prologue.noting("onSelectorClose"));

    /** The methods that a hook may stand in for, likewise. */
    static final Map<String, Around> METHODS = methods();

    /** By the calling class, and the static method's class, name and type. */
    static final Map<String, Wrappers.Body> CALLS = calls();

    private JdkSites() {}

    private static Map<String, Around> methods() {
        Map<String, Around> methods = new HashMap<>();
        methods.put("SocketDispatcher.read(" + FD + "JI)I", new Around("read", "afterJdkRead"));
        methods.put("SocketDispatcher.readv(" + FD + "JI)J", new Around("readIovecs", "afterJdkRead"));
        methods.put("SocketDispatcher.write(" + FD + "JI)I", new Around("write", "afterJdkWrite"));
        methods.put("SocketDispatcher.writev(" + FD + "JI)J", new Around("writeAll", "afterJdkWrite"));
        methods.put(
                RELEASE < 25 ? "SocketDispatcher.close(" + FD + ")V" : "UnixDispatcher.close(" + FD + ")V",
                new Around("closeChannel", null));
        methods.put(
                RELEASE < 25 ? "SocketDispatcher.preClose(" + FD + ")V" : "NativeDispatcher.preClose(" + FD + "JJ)V",
                new Around("preClose", null));
        if (RELEASE < 21) {
            methods.put(
                    "FileChannelImpl.transferToDirectlyInternal(JILjava/nio/channels/WritableByteChannel;" + FD + ")J",
                    new Around("transferDirectly", "afterTransferDirectly"));
        } else {
            methods.put(
                    "FileDispatcherImpl.transferTo(" + FD + "JJ" + FD + "Z)J", new Around("transfer", "afterTransfer"));
        }
        return Map.copyOf(methods);
    }

    private static Map<String, Wrappers.Body> calls() {
        Map<String, Wrappers.Body> calls = new HashMap<>();
        addOpening(calls);
        addSelector(calls);
        for (String caller : new String[] {CHANNEL, SOCKET}) {
            calls.put(caller + "IOUtil.configureBlocking(" + FD + "Z)V", around("setBlocking", "afterJdkControl"));
            calls.put(caller + "Net.shutdown(" + FD + "I)V", around("shutdownChannel", "afterJdkControl"));
            calls.put(caller + "Net.available(" + FD + ")I", around("available", null));
            calls.put(caller + "Net.sendOOB(" + FD + "B)I", noting("beforeUrgent"));
            calls.put(caller + "Net.setSocketOption(" + FD + OPTION + OBJECT + ")V", OptionSites.channelSetter(1));
            calls.put(caller + "Net.getSocketOption(" + FD + OPTION + ')' + OBJECT, OptionSites.channelGetter(1));
            if (RELEASE >= 21 && RELEASE < 25) {
                calls.put(caller + "Poller.stopPoll(I)V", noting("onStopPoll"));
            }
        }
        calls.put(
                CHANNEL + "Net.setSocketOption(" + FD + FAMILY + OPTION + OBJECT + ")V", OptionSites.channelSetter(2));
        calls.put(CHANNEL + "Net.getSocketOption(" + FD + FAMILY + OPTION + ')' + OBJECT, OptionSites.channelGetter(2));
        for (String caller : new String[] {"SelChImpl>", SOCKET}) {
            calls.put(caller + "Net.poll(" + FD + "IJ)I", around("poll", "afterPoll"));
            if (RELEASE >= 21) {
                calls.put(
                        caller + "Poller.poll(IIJLjava/util/function/BooleanSupplier;)V", around("park", "afterPark"));
            }
        }
        return Map.copyOf(calls);
    }

    private static void addOpening(Map<String, Wrappers.Body> calls) {
        String accept = "Net.accept(" + FD + FD + "[Ljava/net/InetSocketAddress;)I";
        calls.put(CHANNEL + "Net.connect(" + FAMILY + FD + "Ljava/net/SocketAddress;)I", noting("onChannelConnect"));
        calls.put(SOCKET + "Net.connect(" + FD + "Ljava/net/InetAddress;I)I", noting("onSocketConnect"));
        calls.put(LISTENER + "Net.listen(" + FD + "I)V", noting("onJdkListen"));
        calls.put(SOCKET + "Net.listen(" + FD + "I)V", noting("onJdkListen"));
        calls.put(LISTENER + accept, Wrappers.filteredBy("onChannelAccepted"));
        calls.put(SOCKET + accept, Wrappers.filteredBy("onSocketAccepted"));
    }

    private static void addSelector(Map<String, Wrappers.Body> calls) {
        calls.put(SELECTOR + "EPoll.ctl(IIII)I", around("control", "afterEpollControl"));
        calls.put(SELECTOR + "EPoll.wait(IJII)I", (code, original) -> {
            new Prologue("beforeWait", "waitMillis").emit(code, original.type());
            Wrappers.filteredBy("afterSelect").emit(code, original);
        });
        if (RELEASE >= 24) {
            calls.put(SELECTOR + "Poller.pollSelector(IJ)V", Wrappers.divert("beforeSelectorPark", "parkSelector"));
        }
    }

    private static Wrappers.Body noting(String hook) {
        return Wrappers.of(Prologue.noting(hook));
    }
}
