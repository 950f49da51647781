package io.nettysmc.agent.layer;

import java.io.IOException;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** The agent as a named module, in a layer of its own. The JDK gives native access to all unnamed modules or none. */
public final class AgentModule extends ModuleReference implements ModuleFinder {
    private static final String NAME = "io.nettysmc.agent";

    /** An automatic module reads whichever of the JDK's modules this runtime has. */
    private AgentModule(Set<String> packages) {
        super(ModuleDescriptor.newAutomaticModule(NAME).packages(packages).build(), null);
    }

    /** Defines it in this class's loader, with the classes among these files, of which none may be loaded yet. */
    public static void define(Iterable<String> files) {
        Set<String> packages = new HashSet<>();
        for (String file : files) {
            if (file.endsWith(".class")) {
                packages.add(file.substring(0, file.lastIndexOf('/')).replace('/', '.'));
            }
        }
        packages.remove(AgentModule.class.getPackageName());
        ModuleLayer boot = ModuleLayer.boot();
        Configuration resolved =
                boot.configuration().resolve(new AgentModule(packages), ModuleFinder.of(), Set.of(NAME));
        boot.defineModules(resolved, name -> AgentModule.class.getClassLoader());
    }

    @Override
    public Optional<ModuleReference> find(String name) {
        return name.equals(NAME) ? Optional.of(this) : Optional.empty();
    }

    @Override
    public Set<ModuleReference> findAll() {
        return Set.of(this);
    }

    /** Tools that scan every layer expect this exception from a module that they cannot read. */
    @Override
    public ModuleReader open() throws IOException {
        throw new IOException("Only its class loader has the files of " + NAME);
    }
}
