package io.nettysmc.testsuite.differential;

import io.nettysmc.channel.DataPath;
import io.nettysmc.testsuite.support.Agent;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsProvider;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/**
 * Runs a test on each RDMA {@link Path} if its class is tagged {@code rdma}, and otherwise on each of the others. A JVM
 * that has the agent has that path alone.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}")
@ArgumentsSource(OnEachPath.Paths.class)
@interface OnEachPath {
    final class Paths implements ArgumentsProvider {
        @Override
        public Stream<Arguments> provideArguments(ParameterDeclarations parameters, ExtensionContext context) {
            boolean rdma = context.getTags().contains("rdma");
            return Stream.of(Path.values())
                    .filter(path -> (path.dataPath == DataPath.RDMA) == rdma)
                    .filter(path -> (path == Path.AGENT) == Agent.isHere())
                    .map(Arguments::of);
        }
    }
}
