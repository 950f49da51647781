package io.nettysmc.testsuite.behaviour;

import static io.nettysmc.testsuite.support.Scale.MIB;
import static io.nettysmc.testsuite.support.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.NetUtil;
import io.nettysmc.channel.DataPath;
import io.nettysmc.channel.FallbackReason;
import io.nettysmc.channel.SmcChannelOption;
import io.nettysmc.channel.SmcIoHandler;
import io.nettysmc.testsuite.support.Commands;
import io.nettysmc.testsuite.support.End;
import io.nettysmc.testsuite.support.Fabric;
import io.nettysmc.testsuite.support.Node;
import io.nettysmc.testsuite.support.Pair;
import io.nettysmc.testsuite.support.Sequence;
import io.nettysmc.testsuite.support.Waiting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A peer that does not speak SMC sees only the application's bytes, and waits for nothing. */
class PlainPeersTest {
    /** Enough to pass the upgrade threshold many times over. */
    private static final int ROUNDS = 100;

    private static final int MESSAGE = 3000;

    @AutoClose
    private final Node node = Node.smc();

    /** Our loop stands still while the plain end reads, so whatever that gets has waited for no timer or handshake. */
    @ParameterizedTest(name = "we are the client: {0}, we speak first: {1}, threshold: {2}")
    @CsvSource({
        "true,true,65536",
        "true,false,65536",
        "false,true,65536",
        "false,false,65536",
        "true,true,0",
        "false,true,0"
    })
    void aPlainSocketGetsEachWriteAtOnce(boolean client, boolean first, int threshold) throws IOException {
        ManualIoEventLoop loop = new ManualIoEventLoop(Thread.currentThread(), SmcIoHandler.newFactory());
        try (Node manual = Node.smc(Fabric.sharedMemory(), loop).option(SmcChannelOption.UPGRADE_THRESHOLD, threshold);
                Socket plain = client ? acceptFrom(manual) : connectTo(manual)) {
            End end = manual.end();
            Sequence output = new Sequence(plain.getLocalPort(), plain.getPort());
            Sequence input = new Sequence(plain.getPort(), plain.getLocalPort());
            plain.setSoTimeout((int) Waiting.DEADLINE.toMillis());
            plain.setTcpNoDelay(true);

            for (int round = first ? 0 : 1; round < ROUNDS; round++) {
                if (round % 2 == 0) {
                    assertThat(end.send(MESSAGE).isSuccess()).isTrue();
                    input.verify(ByteBuffer.wrap(plain.getInputStream().readNBytes(MESSAGE)));
                } else {
                    plain.getOutputStream().write(output.next(MESSAGE));
                    loop.run(Waiting.DEADLINE.toNanos());
                    runUntilReceived(loop, end, output.position());
                }
            }
            end.channel().close();

            assertThat(plain.getInputStream().read()).isEqualTo(-1);
            assertThat(input.position()).isEqualTo(end.sent());
            assertThat(end.smc().dataPath()).isEqualTo(DataPath.TCP);
            assertThat(end.pathEvents()).isEmpty();
        }
    }

    /** Counts turns, not time: a read that waited for a timer would need far more of them. */
    private static void runUntilReceived(ManualIoEventLoop loop, End end, long total) {
        for (int turn = 0; turn < 3 && end.received() < total; turn++) {
            loop.runNow();
        }
        assertThat(end.received()).isEqualTo(total);
    }

    private static Socket acceptFrom(Node client) throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            client.connect((InetSocketAddress) listener.getLocalSocketAddress());
            return listener.accept();
        }
    }

    private static Socket connectTo(Node server) throws IOException {
        InetSocketAddress address = server.listen();
        Socket socket = new Socket(address.getAddress(), address.getPort());
        server.accept();
        return socket;
    }

    /** An echo would also bring back anything of ours that strayed into the stream. */
    @Test
    void anEchoServerReturnsOnlyWhatWasWrittenEvenAfterTheSearchHasFailed() throws IOException {
        try (Socket plain = acceptFrom(node)) {
            FutureTask<Long> echoed =
                    new FutureTask<>(() -> plain.getInputStream().transferTo(plain.getOutputStream()));
            new Thread(echoed).start();
            End end = node.end();
            end.expectEcho();

            await(end.stream(MESSAGE, ROUNDS));
            end.awaitFallback(FallbackReason.NO_ANSWER);
            await(end.stream(MESSAGE, ROUNDS));
            end.channel().shutdownOutput();

            assertThat(await(echoed)).isEqualTo(end.sent());
            end.awaitReceived(end.sent());
            assertThat(end.smc().fallback().message()).contains("did not come to the meeting");
        }
    }

    @ParameterizedTest(name = "we are the client: {0}")
    @ValueSource(booleans = {true, false})
    void tlsWorksWithAPlainPeer(boolean client) {
        try (Node plain = Node.epoll()) {
            Pair pair = client
                    ? Pair.connect(Tls.client(node), Tls.server(plain))
                    : Pair.connect(Tls.client(plain), Tls.server(node));

            pair.exchange(1).exchange(MIB).exchange(1);

            assertThat(node.end().smc().dataPath()).isEqualTo(DataPath.TCP);
        }
    }

    @Test
    void curlUploadsAndDownloads(@TempDir Path folder) throws IOException {
        byte[] body = new Sequence(1, 2).next(3 * MIB);
        Path file = Files.write(folder.resolve("body"), body);
        node.initializing(channel -> channel.pipeline()
                .addLast(new HttpServerCodec(), new HttpObjectAggregator(body.length), new HttpEcho()));
        InetSocketAddress address = node.listen();
        String url = "http://" + NetUtil.toSocketAddressString(address) + '/';

        byte[] answer = Commands.run("curl", "-q", "-sSf", "--noproxy", "*", "--data-binary", "@" + file, url);

        assertThat(Arrays.mismatch(answer, body)).as("first difference").isEqualTo(-1);
        assertThat(node.accept().smc().dataPath()).isEqualTo(DataPath.TCP);
    }

    private static final class HttpEcho extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext ctx, FullHttpRequest request) {
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1,
                    HttpResponseStatus.OK,
                    request.content().retain());
            HttpUtil.setContentLength(response, response.content().readableBytes());
            ctx.writeAndFlush(response);
        }
    }
}
