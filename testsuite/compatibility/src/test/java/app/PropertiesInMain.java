package app;

import java.io.FileInputStream;
import java.io.InputStream;
import java.security.Security;

/** Sets the system properties that a file holds, before it does anything else. */
final class PropertiesInMain {
    private PropertiesInMain() {}

    public static void main(String[] args) throws Exception {
        try (InputStream file = new FileInputStream(args[0])) {
            System.getProperties().load(file);
        }
        System.out.println("security=" + Security.getProperty("own.property"));
        SelfEcho.run();
    }
}
