package systems;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * One end of a system, for the tests. Its arguments are the system's name, the server's address, and for a client the
 * port. A client keeps its server under load, and exits with status 1 at the first error or wrong byte.
 *
 * <p>It answers each line of input with one line. After a number, it waits for that many further echoes, and tells the
 * bytes of all so far. {@code exit} ends it. Anything else is for the shell, which thus runs in this process's
 * namespaces: the answer is the exit status, and the output.
 */
public final class Main {
    private static final int CALLERS = 4;
    private static final int USUAL_LIMIT = 16 * 1024;
    /** Some frameworks refuse a body of more than 256 KiB. */
    private static final int LARGE_LIMIT = 250 * 1024;

    private static final int ECHOES_PER_LARGE = 64;

    private final Semaphore echoes = new Semaphore(0);
    private final AtomicLong echoedBytes = new AtomicLong();

    private Main() {}

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Main main = new Main();
        if (args.length == 2) {
            System.out.println("port=" + Systems.serve(args[0], args[1]));
        } else {
            main.startCallers(Systems.connect(args[0], args[1], Integer.parseInt(args[2])));
        }
        main.obey();
        System.exit(0);
    }

    private void startCallers(Supplier<UnaryOperator<byte[]>> callers) {
        for (int seed = 0; seed < CALLERS; seed++) {
            UnaryOperator<byte[]> caller = callers.get();
            Random random = new Random(seed);
            new Thread(() -> call(caller, random)).start();
        }
    }

    private void call(UnaryOperator<byte[]> caller, Random random) {
        while (true) {
            int limit = random.nextInt(ECHOES_PER_LARGE) == 0 ? LARGE_LIMIT : USUAL_LIMIT;
            byte[] request = new byte[1 + random.nextInt(limit)];
            random.nextBytes(request);
            int mismatch = Arrays.mismatch(caller.apply(request.clone()), request);
            if (mismatch >= 0) {
                throw new AssertionError("The echo of " + request.length + " bytes differs at " + mismatch);
            }
            echoedBytes.addAndGet(request.length);
            echoes.release();
        }
    }

    private void obey() throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("exit")) {
                System.out.println(line);
                return;
            } else if (line.matches("\\d+")) {
                echoes.drainPermits();
                echoes.acquire(Integer.parseInt(line));
                System.out.println(echoedBytes);
            } else {
                Process shell = new ProcessBuilder("sh", "-c", line)
                        .redirectErrorStream(true)
                        .start();
                String output = shell.inputReader().lines().collect(Collectors.joining(" "));
                System.out.println(shell.waitFor() + " " + output);
            }
        }
    }
}
