package io.nettysmc.testsuite.conformance;

import io.netty.testsuite.transport.socket.AbstractClientSocketTest;
import io.netty.testsuite.transport.socket.AbstractServerSocketTest;
import io.netty.testsuite.transport.socket.AbstractSocketTest;
import io.nettysmc.channel.DataPath;
import io.nettysmc.testsuite.support.StandIn;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ClassTemplateInvocationContext;
import org.junit.jupiter.api.extension.ClassTemplateInvocationContextProvider;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Chooses the rows in which a class runs: one for each fabric, all with {@code -Dsmc.full=true}, or those that
 * {@code -Dsmc.rows=A,B} names.
 */
final class Matrix implements ClassTemplateInvocationContextProvider {
    /** The rows in which {@code type} has a channel of ours to test. */
    static Set<Row> rowsOf(Class<?> type) {
        if (!usesSockets(type)) {
            return EnumSet.of(Row.SHARED_MEMORY); // The rows do not differ for an event loop with no connection.
        }
        boolean clientOnly = AbstractClientSocketTest.class.isAssignableFrom(type);
        return clientOnly ? EnumSet.complementOf(EnumSet.of(Row.NIO_CLIENT)) : EnumSet.allOf(Row.class);
    }

    static boolean usesSockets(Class<?> type) {
        return Stream.of(AbstractSocketTest.class, AbstractClientSocketTest.class, AbstractServerSocketTest.class)
                .anyMatch(base -> base.isAssignableFrom(type));
    }

    @Override
    public boolean supportsClassTemplate(ExtensionContext context) {
        return true;
    }

    @Override
    public boolean mayReturnZeroClassTemplateInvocationContexts(ExtensionContext context) {
        return true;
    }

    @Override
    public Stream<Invocation> provideClassTemplateInvocationContexts(ExtensionContext context) {
        Class<?> type = context.getRequiredTestClass();
        Set<Row> rows = rowsOf(type);
        rows.removeIf(row -> (row.path == DataPath.RDMA) != context.getTags().contains("rdma"));
        rows.remove(StandIn.isInUse() ? Row.RDMA : Row.STAND_IN);
        String chosen = System.getProperty("smc.rows");
        if (chosen != null) {
            rows.retainAll(Stream.of(chosen.split(",")).map(Row::valueOf).toList());
        } else if (!Boolean.getBoolean("smc.full")) {
            rows.retainAll(Set.of(Row.SHARED_MEMORY, Row.RDMA, Row.STAND_IN));
        }
        return rows.stream().map(Invocation::new);
    }

    record Invocation(Row row) implements ClassTemplateInvocationContext {
        @Override
        public String getDisplayName(int index) {
            return row.name();
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(new RowRun(row));
        }
    }
}
