package io.nettysmc.agent.emulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Catches the agent's lines during a test. They would go to the descriptor of standard error, not to System.err. */
public final class Said implements BeforeEachCallback, AfterEachCallback {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        sendTo(bytes);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        sendTo(null);
    }

    /** All the lines so far, once they have been written. */
    public List<String> lines() throws Exception {
        awaitWriter();
        return bytes.toString(UTF_8).lines().toList();
    }

    static void sendTo(OutputStream stream) throws Exception {
        awaitWriter();
        field("stream").set(null, stream);
    }

    static void awaitWriter() throws Exception {
        Thread writer;
        synchronized (field("LINES").get(null)) {
            writer = (Thread) field("writer").get(null);
        }
        if (writer != null) {
            writer.join();
        }
    }

    private static Field field(String name) throws NoSuchFieldException {
        Field field = StandardError.class.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
