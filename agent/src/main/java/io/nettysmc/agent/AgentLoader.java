package io.nettysmc.agent;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.security.AllPermission;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Loads the agent from a copy of its files in memory, and all else from the JDK. It uses no URL, since the JDK's code
 * for those reads the security properties and fixes the choice of protocol handlers. {@link Premain} defines this
 * class, which therefore must use no other of the agent's.
 */
final class AgentLoader extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    /** Kept, since {@link #getParent} asks a security manager. */
    private final ClassLoader jdk = getPlatformClassLoader();

    private final Map<String, byte[]> files;
    private final ProtectionDomain domain;

    AgentLoader(Map<String, byte[]> files) {
        super("smc-agent", getPlatformClassLoader());
        this.files = files;
        // A security manager then judges a hook by the program's code that called it, for which its policy was written.
        Permissions all = new Permissions();
        all.add(new AllPermission());
        this.domain = new ProtectionDomain(null, all);
    }

    /** The agent's classes come first, since the boot class path or the module path may have other copies. */
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        byte[] bytes = files.get(name.replace('.', '/').concat(".class"));
        if (bytes == null) {
            return jdk.loadClass(name);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, bytes, 0, bytes.length, domain);
        }
    }

    @Override
    public @Nullable InputStream getResourceAsStream(String name) {
        byte[] bytes = files.get(name);
        return bytes == null ? super.getResourceAsStream(name) : new ByteArrayInputStream(bytes);
    }
}
