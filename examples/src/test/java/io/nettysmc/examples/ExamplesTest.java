package io.nettysmc.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.examples.demo.Demo;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExamplesTest {
    /** With this, the path does not depend on whether the upgrade outruns a short test. */
    private static final String REQUIRED = "-Dio.nettysmc.upgrade=required";

    @Test
    void echoRunsOnSharedMemory() throws Exception {
        try (Program server = new Program(EchoServer.class, REQUIRED, "--port=0")) {
            assertThat(Program.run(
                            0, EchoClient.class, REQUIRED, "--port", server.port(), "--count=20", "--size=1000000"))
                    .contains("20 messages came back intact. Path: SHARED_MEMORY");
        }
    }

    @Test
    void httpRunsOnSharedMemory() throws Exception {
        try (Program server = new Program(HttpServer.class, REQUIRED, "--port=0")) {
            assertThat(Program.run(0, HttpClient.class, REQUIRED, "--port", server.port(), "--count=50"))
                    .contains("50 responses were as expected. Path: SHARED_MEMORY");
        }
    }

    @ParameterizedTest
    @CsvSource({"smc, nio", "epoll, smc", "nio, epoll"})
    void otherTransportsMeetOnTcp(String serverTransport, String clientTransport) throws Exception {
        try (Program server = new Program(EchoServer.class, "--port=0", "--transport", serverTransport)) {
            assertThat(Program.run(
                            0, EchoClient.class, "--port", server.port(), "--count=50", "--transport", clientTransport))
                    .contains("50 messages came back intact. Path: TCP");
        }
    }

    @Test
    void httpServerAnswersPlainSockets() throws Exception {
        try (Program server = new Program(HttpServer.class, "--port=0")) {
            assertThat(exchange(server, "GET /a HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n"))
                    .startsWith("HTTP/1.1 200 OK")
                    .endsWith("Hello from /a\n");
            assertThat(exchange(server, "nonsense\r\n\r\n")).startsWith("HTTP/1.1 400");
            assertThat(exchange(server, "GET /metrics HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n"))
                    .containsPattern("netty_smc_sent_bytes_total\\{path=\"tcp\"} [1-9]")
                    .contains("netty_smc_upgrades_seconds_count 0");
        }
    }

    private static String exchange(Program server, String request) throws Exception {
        try (Socket socket = new Socket("127.0.0.1", Integer.parseInt(server.port()))) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.US_ASCII);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "io.nettysmc.examples.EchoClient, Message 0 came back changed",
        "io.nettysmc.examples.HttpClient, Unexpected response to /0"
    })
    void clientsNoticeWrongAnswers(Class<?> client, String complaint) throws Exception {
        byte[] wrong =
                ("HTTP/1.1 200 OK\r\nContent-Length: 64\r\n\r\n" + "x".repeat(64)).getBytes(StandardCharsets.US_ASCII);
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            FutureTask<Long> answer = new FutureTask<>(() -> {
                try (Socket socket = server.accept()) {
                    socket.getInputStream().read();
                    socket.getOutputStream().write(wrong);
                    return socket.getInputStream().transferTo(OutputStream.nullOutputStream());
                }
            });
            new Thread(answer).start();
            assertThat(Program.run(1, client, "--port=" + server.getLocalPort()))
                    .contains(complaint);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {EchoServer.class, EchoClient.class, HttpServer.class, HttpClient.class})
    void helpNamesTheOptions(Class<?> example) throws Exception {
        assertThat(Program.run(0, example, "--help")).contains("--host", "127.0.0.1", "--port", "smc, epoll, nio");
    }

    @Test
    void badOptionsAreExplained() throws Exception {
        assertThat(Program.run(1, EchoServer.class, "--port=70000")).contains("must be from 0 to 65535");
        assertThat(Program.run(2, EchoServer.class, "--transport=kqueue")).contains("Invalid value", "kqueue");
    }

    @Test
    void demoShowsThePath() throws Exception {
        assertThat(Program.run(0, Demo.class, "--round-millis=100").lines())
                .filteredOn(line -> line.contains("SHARED_MEMORY"))
                .hasSize(3);
    }

    @Test
    void demoFailsIfSmcStaysOnTcp() throws Exception {
        assertThat(Program.run(1, Demo.class, "-Dio.nettysmc.upgrade=off", "--round-millis=1"))
                .contains("should be on SHARED_MEMORY, but is on TCP");
    }
}
