package systems;

import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;

/** The key store that the property {@code keys} names. Without it, a system uses no TLS. */
final class Keys {
    static final String FILE = System.getProperty("keys");
    static final String PASSWORD = "password";

    private Keys() {}

    static KeyStore load() throws GeneralSecurityException, IOException {
        return KeyStore.getInstance(new File(FILE), PASSWORD.toCharArray());
    }
}
