package io.nettysmc.integrations;

import static io.nettysmc.integrations.Echoes.DEADLINE;
import static io.nettysmc.integrations.Echoes.LOOPBACK;
import static io.nettysmc.integrations.Echoes.assertLeavesTcp;
import static io.nettysmc.integrations.Echoes.assertServedByTcp;
import static io.nettysmc.integrations.Echoes.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerCredentials;
import io.grpc.ServerServiceDefinition;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.EventLoopGroup;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import io.nettysmc.channel.SmcEventLoopGroup;
import io.nettysmc.channel.SmcIoHandlerConfig;
import io.nettysmc.channel.SmcServerSocketChannel;
import io.nettysmc.channel.SmcSocketChannel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The recipe of docs/channel.md, with messages larger than the rings. */
@ParameterizedClass(name = "TLS {0}")
@ValueSource(booleans = {false, true})
class GrpcTest {
    private static final int SIZE = 1 << 20;
    private static final MethodDescriptor<byte[], byte[]> UNARY = method("Echo/Unary", MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> STREAM = method("Echo/Stream", MethodType.BIDI_STREAMING);

    @Parameter
    private boolean tls;

    private final EventLoopGroup group = new SmcEventLoopGroup(2, new SmcIoHandlerConfig().setRingSize(SIZE / 4));
    private final CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(DEADLINE.multipliedBy(2));
    private Server server;
    private ManagedChannel smc;
    private ManagedChannel plain;

    @BeforeEach
    void start() throws Exception {
        ServerCredentials serverCredentials = InsecureServerCredentials.create();
        ChannelCredentials credentials = InsecureChannelCredentials.create();
        if (tls) {
            X509Bundle identity = new CertificateBuilder()
                    .subject("CN=echo")
                    .addSanIpAddress(LOOPBACK)
                    .setIsCertificateAuthority(true)
                    .buildSelfSigned();
            serverCredentials = TlsServerCredentials.newBuilder()
                    .keyManager(identity.toKeyManagerFactory().getKeyManagers())
                    .build();
            credentials = TlsChannelCredentials.newBuilder()
                    .trustManager(identity.toTrustManager())
                    .build();
        }
        server = NettyServerBuilder.forAddress(new InetSocketAddress(LOOPBACK, 0), serverCredentials)
                .channelType(SmcServerSocketChannel.class)
                .bossEventLoopGroup(group)
                .workerEventLoopGroup(group)
                .addService(ServerServiceDefinition.builder("Echo")
                        .addMethod(UNARY, ServerCalls.asyncUnaryCall(GrpcTest::answer))
                        .addMethod(
                                STREAM, ServerCalls.asyncBidiStreamingCall((StreamObserver<byte[]> answers) -> answers))
                        .build())
                .build()
                .start();
        InetSocketAddress address = new InetSocketAddress(LOOPBACK, server.getPort());
        smc = NettyChannelBuilder.forAddress(address, credentials)
                .channelType(SmcSocketChannel.class)
                .eventLoopGroup(group)
                .build();
        plain = NettyChannelBuilder.forAddress(address, credentials).build();
    }

    private static void answer(byte[] request, StreamObserver<byte[]> answers) {
        answers.onNext(request);
        answers.onCompleted();
    }

    @AfterEach
    void stop() throws Exception {
        assertThat(plain.shutdown().awaitTermination(DEADLINE.toSeconds(), SECONDS))
                .isTrue();
        assertThat(smc.shutdown().awaitTermination(DEADLINE.toSeconds(), SECONDS))
                .isTrue();
        assertThat(server.shutdown().awaitTermination(DEADLINE.toSeconds(), SECONDS))
                .isTrue();
        await(group.shutdownGracefully(0, DEADLINE.toSeconds(), SECONDS));
    }

    @Test
    void unary() throws Exception {
        assertServedByTcp(SIZE, message -> ClientCalls.blockingUnaryCall(plain, UNARY, options, message));
        assertLeavesTcp(SIZE, message -> ClientCalls.blockingUnaryCall(smc, UNARY, options, message));
    }

    @Test
    void twoWayStreaming() throws Exception {
        assertServedByTcp(SIZE, message -> stream(plain, message));
        assertLeavesTcp(2 * SIZE, message -> stream(smc, message));
    }

    /** Sends four parts in one call, each once the last has come back. */
    private byte[] stream(ManagedChannel channel, byte[] whole) throws Exception {
        BlockingClientCall<byte[], byte[]> call = ClientCalls.blockingBidiStreamingCall(channel, STREAM, options);
        ByteArrayOutputStream answers = new ByteArrayOutputStream();
        int part = whole.length / 4;
        for (int at = 0; at < whole.length; at += part) {
            call.write(Arrays.copyOfRange(whole, at, at + part));
            answers.write(call.read());
        }
        call.halfClose();
        assertThat(call.read()).isNull();
        return answers.toByteArray();
    }

    private static MethodDescriptor<byte[], byte[]> method(String name, MethodType type) {
        return MethodDescriptor.newBuilder(new Bytes(), new Bytes())
                .setFullMethodName(name)
                .setType(type)
                .build();
    }

    private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
