package io.nettysmc.engine.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.nettysmc.engine.status.Refusal;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
    private Path path;
    private SettingsFile file;
    private SettingValues others = SettingValues.DEFAULTS;

    @BeforeEach
    void name(@TempDir Path folder) {
        path = folder.resolve("smc.properties");
        file = new SettingsFile(path.toString());
    }

    private ProcessSettings save(String text) throws IOException {
        Files.writeString(path, text);
        return file.read(others);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileSavedOnWindowsMeansTheSame(String encoding) throws IOException {
        Files.writeString(
                path,
                "\uFEFFUpgrade = OFF \r\n# caf\u00e9\r\nio.nettysmc.ring-size: 64 KB\r\ndenyPorts=1,\\\r\n  2\r\n",
                Charset.forName(encoding));

        ProcessSettings read = file.read(others);

        assertThat(read.problem()).isNull();
        assertThat(read.policy().whyOff()).hasMessageContaining("upgrade is off");
        assertThat(read.values().show(Settings.RING_SIZE)).isEqualTo("64 KiB");
        assertThat(read.values().show(Settings.DENY_PORTS)).isEqualTo("1,2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "upgrade=of;upgrade: of (expected: one of",
                "upgrade=auto # from today;expected: one of",
                "upgrde=auto;There is no setting upgrde",
                "denyPorts=9-1;ports or ranges",
                "denyPeers=localhost;addresses or subnets",
                "ringSize=32m;raise maxRingSize",
                "upgrade=\\u12;Malformed",
                "settingsFile=/other;cannot name another",
                "upgrade=auto|UPGRADE=off;two spellings"
            })
    void aBadEditIsNamedAndChangesNothing(String lines, String words) throws IOException {
        ProcessSettings before = save("upgrade=off\nallowPorts=80");

        ProcessSettings after = save("allowPorts=81\n" + lines.replace('|', '\n'));

        assertThat(after.problem()).contains(words);
        assertThat(after.policy()).isEqualTo(before.policy());
    }

    @Test
    void aSettingsLastLineCounts() throws IOException {
        ProcessSettings read = save("upgrade = auto\nallowPorts=80\nupgrade=off\n");

        assertThat(read.problem()).isNull();
        assertThat(read.policy().whyOff()).hasMessageContaining("upgrade is off");
    }

    @Test
    void aFileThatGoesChangesNothing() throws IOException {
        ProcessSettings before = save("upgrade=off");
        Files.delete(path);

        assertThat(file.read(others).problem()).contains("No such file");
        assertThat(file.read(others).policy()).isEqualTo(before.policy());
    }

    @Test
    void aFileThatBecomesEmptyChangesNothing() throws IOException {
        ProcessSettings before = save("upgrade=off");

        assertThat(save("").problem()).contains("has become empty");
        assertThat(file.read(others).problem()).contains("has become empty");
        assertThat(file.read(others).policy()).isEqualTo(before.policy());
        assertThat(save("# No settings").policy().whyOff()).isNull();
    }

    @Test
    void allIsOffUntilTheFileHasBeenGood() throws IOException {
        assertThat(file.read(others).policy().whyOff()).hasMessageContaining("could not be used");
        assertThat(save("upgrade=of").policy().whyOff()).isNotNull();
        assertThat(save("").policy().whyOff()).isNull();
    }

    @Test
    void itTurnsOnAProcessThatWasShippedOffAndLeavesNoConnectionOffForGood() throws IOException {
        others = others.with(Settings.UPGRADE, Mode.OFF);

        ProcessSettings silent = save("");
        assertThat(silent.policy().whyOff()).isNotNull();
        assertThat(silent.values().get(Settings.UPGRADE)).isEqualTo(Mode.AUTO);

        ProcessSettings on = save("upgrade=auto");
        assertThat(on.policy().whyOff()).isNull();
        assertThat(on.awaitingRestart()).isEmpty();
    }

    @Test
    void whatOnlyAStartReadsIsNamedAndKeepsItsValue() throws IOException {
        save("ringSize=64k");

        ProcessSettings after = save("ringSize=128k\nupgrade=required\ndenyPorts=1");

        assertThat(after.awaitingRestart()).containsExactly("upgrade", "ringSize");
        assertThat(after.values().show(Settings.RING_SIZE)).isEqualTo("64 KiB");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "allowPorts=80, 9090 - 9099;10.0.0.1;9099;",
                "allowPorts=80, 9090-9099;10.0.0.1;9100;not in allowPorts",
                "allowPorts=1-65535|denyPorts=22;10.0.0.1;22;is in denyPorts",
                "allowPeers=10.0.0.0/8, ::1;::1;80;",
                "allowPeers=10.0.0.1;10.0.0.2;80;not in allowPeers",
                "allowPeers=10.0.0.0/8|denyPeers=10.0.0.1;10.0.0.1;80;is in denyPeers",
                "allowPorts=|allowPeers=;10.0.0.1;80;"
            })
    void theRulesDecideByPeerAndPort(String lines, String peer, int port, String words) throws IOException {
        Refusal why = save(lines.replace('|', '\n')).policy().whyBarred(InetAddress.getByName(peer), port);

        if (words == null) {
            assertThat(why).isNull();
        } else {
            assertThat(why).hasMessageContaining(words);
        }
    }
}
