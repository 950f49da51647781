package systems;

import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Finds a system by its name. It speaks in the JDK's types, since the benchmarks call it from another class loader. */
public final class Systems {
    private Systems() {}

    /** See {@link Server#start}. */
    public static int serve(String name, String host) throws Exception {
        return ((Server) find(name)).start(host);
    }

    /** See {@link Client#connect}. */
    public static Supplier<UnaryOperator<byte[]>> connect(String name, String host, int port) throws Exception {
        Callable<Client.Caller> callers = ((Client) find(name)).connect(host, port);
        return () -> {
            Client.Caller caller = unchecked(callers);
            return request -> unchecked(() -> caller.echo(request));
        };
    }

    private static Object find(String name) throws ReflectiveOperationException {
        return Class.forName("systems." + name + "Echo")
                .getDeclaredConstructor()
                .newInstance();
    }

    private static <T> T unchecked(Callable<T> call) {
        try {
            return call.call();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
