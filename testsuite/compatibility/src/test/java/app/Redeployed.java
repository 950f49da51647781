package app;

import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.logging.LogManager;

/**
 * As an application server does, runs a program in a class loader and a thread group of its own, and then drops both.
 * Its argument is that program's class path.
 */
final class Redeployed {
    private static final InheritableThreadLocal<Object> CONTEXT = new InheritableThreadLocal<>();

    private Redeployed() {}

    public static void main(String[] args) throws Exception {
        // Netty's use of the log manager and of Flight Recorder would keep the loader, with the agent or without.
        LogManager.getLogManager();
        System.setProperty("io.netty.jfr.enabled", "false");
        ThreadGroup group = new ThreadGroup("deployed");
        WeakReference<ClassLoader> loader = deploy(args[0], group);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (loader.get() != null && System.nanoTime() - deadline < 0) {
            System.gc();
            Thread.sleep(100);
        }
        System.out.println("collected=" + (loader.get() == null));
        System.out.println("threadsLeft=" + group.activeCount());
    }

    private static WeakReference<ClassLoader> deploy(String classPath, ThreadGroup group) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator)) {
            urls.add(new File(entry).toURI().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            FutureTask<Object> run = new FutureTask<>(() -> {
                CONTEXT.set(loader);
                return loader.loadClass("app.SelfEcho")
                        .getMethod("main", String[].class)
                        .invoke(null, (Object) null);
            });
            Thread thread = new Thread(group, run);
            thread.setContextClassLoader(loader);
            thread.start();
            run.get();
            return new WeakReference<>(loader);
        }
    }
}
