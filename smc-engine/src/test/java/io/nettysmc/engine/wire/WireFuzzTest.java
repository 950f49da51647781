package io.nettysmc.engine.wire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.nettysmc.engine.Fuzzer;
import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Any bytes are either refused as malformed, or give a message that survives being encoded and decoded again. */
@EnabledIfSystemProperty(named = "smc.full", matches = "true", disabledReason = "It is long: use -Dsmc.full=true")
public class WireFuzzTest {
    @Test
    void fuzz() throws Exception {
        List<byte[]> examples = new ArrayList<>();
        for (String kind : List.of("CLC", "LLC", "CDC")) {
            examples.addAll(Capture.frames(kind).values());
        }
        // The capture has no Decline.
        examples.add(new Clc.Decline(DeclineReason.OUT_OF_SYNC).encode());
        // Every line of both codecs makes 353 edges.
        Fuzzer.run(WireFuzzTest.class, 100_000, 350, examples);
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        decodeClc(ByteBuffer.wrap(input));
        decodeLlc(input);
        if (Cdc.isCdc(ByteBuffer.wrap(input), 0, input.length)) {
            Cdc cdc = new Cdc().wrap(ByteBuffer.wrap(input), 0);
            assertEquals(0, (cdc.producer() | cdc.consumer()) >>> 48);
            assertTrue(cdc.sequence() >= 0 && cdc.flags() >= 0 && cdc.credits() >= 0);
        }
    }

    private static void decodeClc(ByteBuffer input) throws IOException {
        Clc message;
        try {
            message = Clc.decode(input);
        } catch (Refusal e) {
            return;
        }
        assertEquals(message, Clc.decode(ByteBuffer.wrap(message.encode())));
    }

    private static void decodeLlc(byte[] input) throws IOException {
        Llc message;
        try {
            message = Llc.decode(ByteBuffer.wrap(input), 0, input.length);
        } catch (Refusal e) {
            return;
        }
        byte[] again = message.encode();
        assertEquals(message, Llc.decode(ByteBuffer.wrap(again), 0, again.length));
    }
}
