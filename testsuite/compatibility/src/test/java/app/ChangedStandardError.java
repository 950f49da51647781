package app;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Semaphore;

/** Changes its standard error before it first uses Netty. Its argument says how. */
final class ChangedStandardError {
    private ChangedStandardError() {}

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "redirected" -> System.setErr(System.out);
            case "throwing" -> System.setErr(new PrintStream(new Throwing()));
            case "locked" -> lock();
            case "closed" -> System.err.close();
            default -> fill();
        }
        SelfEcho.run();
    }

    private static void lock() throws InterruptedException {
        Semaphore entered = new Semaphore(0);
        System.setErr(new PrintStream(new OutputStream() {
            @Override
            public void write(int value) {
                entered.release();
                new Semaphore(0).acquireUninterruptibly();
            }
        }));
        inBackground(System.err::println);
        entered.acquire();
    }

    /** Standard error is a named pipe that nobody reads. The kernel shows a write only once it has filled the pipe. */
    private static void fill() throws IOException, InterruptedException {
        inBackground(() -> {
            try {
                new FileOutputStream(FileDescriptor.err).write(new byte[4 << 20]);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        InputStream pipe = new FileInputStream(FileDescriptor.err);
        while (pipe.available() == 0) {
            Thread.sleep(1);
        }
    }

    private static void inBackground(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }

    private static final class Throwing extends OutputStream {
        @Override
        public void write(int value) {
            throw new IllegalStateException("The logger has stopped");
        }
    }
}
