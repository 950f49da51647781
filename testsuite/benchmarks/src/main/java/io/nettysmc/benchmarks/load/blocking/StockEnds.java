package io.nettysmc.benchmarks.load.blocking;

import io.nettysmc.benchmarks.load.Client;
import io.nettysmc.benchmarks.load.Scenario;
import io.nettysmc.benchmarks.load.Server;
import io.nettysmc.benchmarks.load.Stock;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Starts an end of a stock system, in a class loader that has its libraries and none of the benchmarks'. */
public final class StockEnds {
    private StockEnds() {}

    public static Server serve(Stock stock, String host) throws IOException, ReflectiveOperationException {
        Object port = load(stock, stock.server())
                .getMethod("serve", String.class, String.class)
                .invoke(null, stock.server(), host);
        return port::toString;
    }

    @SuppressWarnings("unchecked")
    public static Client connect(Stock stock, Scenario scenario, String host, String address)
            throws IOException, ReflectiveOperationException {
        Object callers = load(stock, stock.client())
                .getMethod("connect", String.class, String.class, int.class)
                .invoke(null, stock.client(), host, Integer.parseInt(address));
        return new Callers(scenario, (Supplier<UnaryOperator<byte[]>>) callers);
    }

    private static Class<?> load(Stock stock, String program) throws IOException, ClassNotFoundException {
        stock.properties().forEach(System::setProperty);
        List<URL> entries = new ArrayList<>();
        for (String entry : Stock.classPathOf(program).split(File.pathSeparator, -1)) {
            entries.add(new File(entry).toURI().toURL());
        }
        ClassLoader loader = new URLClassLoader(entries.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        // The system's threads inherit it.
        Thread.currentThread().setContextClassLoader(loader);
        return loader.loadClass("systems.Systems");
    }
}
