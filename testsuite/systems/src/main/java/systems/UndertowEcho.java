package systems;

import io.undertow.Undertow;
import io.undertow.server.handlers.BlockingHandler;
import java.net.InetSocketAddress;

/** Undertow, with the blocking streams that servlets use. A worker then waits on a second selector, of its own. */
final class UndertowEcho implements Server {
    static {
        System.setProperty("org.jboss.logging.provider", "slf4j");
    }

    @Override
    public int start(String host) {
        Undertow server = Undertow.builder()
                .addHttpListener(0, host)
                .setHandler(new BlockingHandler(exchange -> exchange.getOutputStream()
                        .write(exchange.getInputStream().readAllBytes())))
                .build();
        server.start();
        return ((InetSocketAddress) server.getListenerInfo().get(0).getAddress()).getPort();
    }
}
