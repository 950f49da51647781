package app;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** A container that deploys {@link Echo} twice. Its arguments are the shared class path and that of a deployment. */
final class Deployments {
    private Deployments() {}

    public static void main(String[] args) throws Exception {
        ClassLoader shared = loader(args[0], ClassLoader.getPlatformClassLoader());
        // The list keeps the first deployment, and so its native library, loaded while the second starts.
        for (ClassLoader deployment : List.of(loader(args[1], shared), loader(args[1], shared))) {
            Thread.currentThread().setContextClassLoader(deployment);
            deployment.loadClass("app.Echo").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
        }
    }

    private static ClassLoader loader(String classPath, ClassLoader parent) throws MalformedURLException {
        List<URL> entries = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                entries.add(new File(entry).toURI().toURL());
            }
        }
        return new URLClassLoader(entries.toArray(URL[]::new), parent);
    }
}
