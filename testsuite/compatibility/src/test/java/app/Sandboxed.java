package app;

/** Installs a security manager before it first uses Netty. */
final class Sandboxed {
    private Sandboxed() {}

    @SuppressWarnings("removal")
    public static void main(String[] args) throws Exception {
        System.setSecurityManager(new SecurityManager());
        SelfEcho.run();
    }
}
