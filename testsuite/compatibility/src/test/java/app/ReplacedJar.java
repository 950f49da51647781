package app;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Does to the agent's jar what a rollout does, before it first uses Netty. Its arguments are how, and the jar. */
final class ReplacedJar {
    private ReplacedJar() {}

    public static void main(String[] args) throws Exception {
        Path jar = Path.of(args[1]);
        byte[] other = new byte[(int) Files.size(jar)];
        switch (args[0]) {
            case "remove" -> Files.delete(jar);
            case "rename" -> Files.move(Files.write(Path.of(jar + ".new"), other), jar, StandardCopyOption.ATOMIC_MOVE);
            default -> Files.write(jar, other);
        }
        SelfEcho.run();
    }
}
