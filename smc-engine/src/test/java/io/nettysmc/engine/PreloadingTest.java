package io.nettysmc.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PreloadingTest {
    /** The thread itself stops in silence at a name that is out of date. */
    @Test
    void namesOnlyClassesThatExist() {
        assertThat(Preloading.CLASSES).isNotEmpty().allSatisfy(Preloading::load);
    }
}
