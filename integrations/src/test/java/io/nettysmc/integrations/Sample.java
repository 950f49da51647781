package io.nettysmc.integrations;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A block of Java in the README or the manual: a whole program, an annotated member, or statements. */
record Sample(String place, String code) {
    private static final Path PROJECT = Path.of("..");
    private static final Pattern PUBLIC_CLASS = Pattern.compile("(?m)^public class (\\w+)");

    /** What a fragment may take for granted. */
    private static final String SURROUNDINGS = """
            import io.grpc.*;
            import io.grpc.netty.*;
            import io.micrometer.core.instrument.MeterRegistry;
            import io.netty.bootstrap.*;
            import io.netty.channel.*;
            import io.netty.channel.epoll.*;
            import io.netty.channel.nio.*;
            import io.netty.channel.socket.nio.*;
            import io.nettysmc.channel.*;
            import io.nettysmc.metrics.*;
            import io.nettysmc.reactor.*;
            import io.nettysmc.vertx.*;
            import io.vertx.core.Vertx;
            import java.net.InetSocketAddress;
            import java.time.Duration;
            import java.util.Set;
            import org.springframework.context.annotation.Bean;
            import org.springframework.http.client.ReactorResourceFactory;
            import reactor.netty.http.client.HttpClient;
            import reactor.netty.http.server.HttpServer;
            import reactor.netty.resources.LoopResources;

            public class Fragment {
                InetSocketAddress address;
                ServerCredentials serverCredentials;
                ChannelCredentials channelCredentials;
                BindableService service;
                MeterRegistry registry;

                %s
            }
            """;

    static List<Sample> all() throws IOException {
        List<Sample> samples = new ArrayList<>();
        try (Stream<Path> docs = Files.list(PROJECT.resolve("docs"))) {
            Stream<Path> pages =
                    docs.filter(file -> file.toString().endsWith(".md")).sorted();
            for (Path page : Stream.concat(Stream.of(PROJECT.resolve("README.md")), pages)
                    .toList()) {
                collect(page, samples);
            }
        }
        return samples;
    }

    private static void collect(Path page, List<Sample> samples) throws IOException {
        Parser parser =
                Parser.builder().includeSourceSpans(IncludeSourceSpans.BLOCKS).build();
        parser.parse(Files.readString(page)).accept(new AbstractVisitor() {
            @Override
            public void visit(FencedCodeBlock block) {
                String place = page.getFileName() + ":"
                        + (block.getSourceSpans().get(0).getLineIndex() + 1);
                if (block.getInfo().equals("java")) {
                    samples.add(new Sample(place, block.getLiteral()));
                } else if (block.getInfo().equals("diff")) {
                    samples.add(new Sample(place + ", before", side(block.getLiteral(), "+")));
                    samples.add(new Sample(place + ", after", side(block.getLiteral(), "-")));
                }
            }
        });
    }

    /** A diff may stop in the middle of a chain of calls. */
    private static String side(String diff, String other) {
        return diff.lines()
                .filter(line -> !line.startsWith(other))
                .map(line -> line.replaceFirst("^[-+]", ""))
                .collect(Collectors.joining("\n", "", ";"));
    }

    boolean isProgram() {
        return PUBLIC_CLASS.matcher(code).find();
    }

    /** Fails on an error or a deprecation, and returns the name of the class. */
    String compile(Path folder, String classPath) throws IOException {
        String member = code.startsWith("@") ? code : "void run() throws Exception {\n" + code + "\n}";
        String source = isProgram() ? code : SURROUNDINGS.formatted(member);
        String name =
                PUBLIC_CLASS.matcher(source).results().findFirst().orElseThrow().group(1);
        Path file = Files.writeString(folder.resolve(name + ".java"), source);
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        String[] arguments = {"-proc:none", "-Xlint:deprecation", "-Werror", "-cp", classPath, file.toString()};
        int status = ToolProvider.getSystemJavaCompiler().run(null, messages, messages, arguments);
        assertThat(status).as("%s: %s", place, messages).isZero();
        return name;
    }

    @Override
    public String toString() {
        return place;
    }
}
