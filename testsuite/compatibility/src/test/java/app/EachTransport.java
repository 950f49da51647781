package app;

import java.util.List;

/** Makes an {@link Exchange} on NIO and on epoll, and prints for each whether shared memory carried any of it. */
public final class EachTransport {
    private EachTransport() {}

    public static void main(String[] args) throws Exception {
        for (String transport : List.of("nio", "epoll")) {
            long before = SelfEcho.sharedMemoryBytes();
            if (!new Exchange(transport).call().equals("exact")) {
                throw new AssertionError("The exchange on " + transport + " failed");
            }
            System.out.println(transport + (SelfEcho.sharedMemoryBytes() > before ? "=moved" : "=stayed"));
        }
    }
}
