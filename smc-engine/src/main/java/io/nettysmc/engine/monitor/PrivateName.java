package io.nettysmc.engine.monitor;

import io.nettysmc.engine.linux.SocketFile;
import io.nettysmc.engine.linux.UnixSocket;
import io.nettysmc.engine.linux.UserIds;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** The name of a status socket in a folder of its own, which no other user can enter. */
record PrivateName(Path folder) {
    /** The first is writable even in a container whose root is not, and a service's PrivateTmp does not hide it. */
    private static final List<String> PARENTS = List.of("/dev/shm", "/tmp");

    private static final String FILE = "socket";
    private static final int STICKY = 0x200;

    /** A regular expression for any user's names. */
    static final String PATTERN =
            "(?:" + String.join("|", PARENTS) + ")/netty-smc-status-\\d{1,10}-\\p{XDigit}{1,16}/" + FILE;

    private static String prefix() {
        return "netty-smc-status-" + StatusName.ownUser() + '-';
    }

    /** Has {@code listener} listen on a new name, and removes those that ended processes have left beside it. */
    static PrivateName listen(UnixSocket listener) throws IOException {
        StringBuilder failures = new StringBuilder("No folder is fit for a socket:");
        for (String parent : PARENTS) {
            try {
                return listenIn(Path.of(parent), listener);
            } catch (IOException e) {
                failures.append(' ').append(e);
            }
        }
        throw new IOException(failures.toString());
    }

    private static PrivateName listenIn(Path parent, UnixSocket listener) throws IOException {
        if (((Integer) Files.getAttribute(parent, "unix:mode") & STICKY) == 0) {
            throw new IOException(parent + " is not sticky, so others could replace what is in it");
        }
        PrivateName name = new PrivateName(Files.createDirectory(
                parent.resolve(prefix() + StatusName.randomPart()),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))));
        try {
            if (!listener.listen(name.path())) {
                throw new IOException(name.path() + " is taken");
            }
        } catch (IOException e) {
            name.remove();
            throw e;
        }
        removeAbandoned(parent);
        return name;
    }

    private static void removeAbandoned(Path parent) {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, prefix() + '*')) {
            for (Path folder : folders) {
                PrivateName name = new PrivateName(folder);
                if (name.isOwn() && name.isAbandoned()) {
                    name.remove();
                }
            }
        } catch (IOException | DirectoryIteratorException ignored) {
            // The next process to make a name tries again.
        }
    }

    private String path() {
        return folder.resolve(FILE).toString();
    }

    boolean exists() {
        return Files.exists(folder.resolve(FILE));
    }

    /** Anybody can make a folder or a link that is named like ours. */
    private boolean isOwn() {
        try {
            return Files.getAttribute(folder, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                    .equals(UserIds.own());
        } catch (IOException e) {
            return false;
        }
    }

    /** A folder with no socket may be about to get one. */
    private boolean isAbandoned() {
        try (SocketFile file = SocketFile.open(path())) {
            return file != null && file.isAbandoned();
        } catch (IOException e) {
            return false;
        }
    }

    void remove() {
        SocketFile.remove(path());
        try {
            Files.deleteIfExists(folder);
        } catch (IOException ignored) {
            // Its user has put something else there.
        }
    }
}
