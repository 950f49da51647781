package io.nettysmc.testsuite.behaviour;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Waiting;

/** Puts TLS under a node's connections. */
final class Tls {
    private static final String HOST = "localhost";
    private static final SslContext CLIENT;
    private static final SslContext SERVER;

    static {
        try {
            X509Bundle identity = new CertificateBuilder()
                    .subject("CN=" + HOST)
                    .addSanDnsName(HOST)
                    .setIsCertificateAuthority(true)
                    .buildSelfSigned();
            CLIENT = SslContextBuilder.forClient()
                    .trustManager(identity.getCertificate())
                    .build();
            SERVER = SslContextBuilder.forServer(identity.toKeyManagerFactory()).build();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private Tls() {}

    static Node client(Node node) {
        return node.initializing(channel -> add(channel, CLIENT.newHandler(channel.alloc(), HOST, 0)));
    }

    static Node server(Node node) {
        return node.initializing(channel -> add(channel, SERVER.newHandler(channel.alloc())));
    }

    private static void add(Channel channel, SslHandler handler) {
        handler.setHandshakeTimeoutMillis(Waiting.DEADLINE.toMillis());
        channel.pipeline().addLast(handler);
    }
}
