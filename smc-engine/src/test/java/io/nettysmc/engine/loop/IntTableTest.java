package io.nettysmc.engine.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.Seeds;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class IntTableTest {
    /** A table as long as its highest key would not fit the heap. */
    @Test
    void agreesWithAMapWhateverTheKeys() {
        Seeds.forAll(50, random -> {
            int[] keys =
                    random.ints(1 + random.nextInt(200), 0, Integer.MAX_VALUE).toArray();
            IntTable<Integer> table = new IntTable<>();
            Map<Integer, Integer> expected = new HashMap<>();
            for (int step = 0; step < 1000; step++) {
                int key = keys[random.nextInt(keys.length)];
                assertThat(table.get(key)).isEqualTo(expected.get(key));
                if (random.nextBoolean()) {
                    table.put(key, step);
                    expected.put(key, step);
                } else {
                    table.remove(key);
                    expected.remove(key);
                }
            }
            assertThat(table.size()).isEqualTo(expected.size());
        });
    }
}
