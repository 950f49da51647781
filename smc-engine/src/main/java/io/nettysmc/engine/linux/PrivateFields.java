package io.nettysmc.engine.linux;

import java.io.FileDescriptor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.channels.Channel;
import java.nio.channels.FileChannel;

/** Reaches the private fields of the JDK's channels, and of file regions, through JNI, which needs no JVM flag. */
public final class PrivateFields {
    /** In place of a descriptor that cannot be found. */
    public static final int UNKNOWN = -1;

    private static final long NONE = 0;
    private static final long NUMBER = find(FileDescriptor.class, "fd", int.class);
    private static final ClassValue<Ids> BY_TYPE = new ClassValue<>() {
        @Override
        protected Ids computeValue(Class<?> type) {
            if (type.getModule() == Object.class.getModule()) {
                return new Ids(find(type, "fd", FileDescriptor.class), NONE, NONE);
            }
            return type.getName().endsWith(".channel.DefaultFileRegion")
                    ? new Ids(NONE, find(type, "file", FileChannel.class), find(type, "transferred", long.class))
                    : get(type.getSuperclass());
        }
    };

    /** JNI checks nothing, so an ID is used only with the class in which it was found, and for that type. */
    private record Ids(long descriptor, long file, long transferred) {}

    private PrivateFields() {}

    private static long find(Class<?> owner, String name, Class<?> type) {
        for (Field field : owner.getDeclaredFields()) {
            if (field.getName().equals(name) && field.getType() == type && !Modifier.isStatic(field.getModifiers())) {
                return Syscalls.fieldId(field);
            }
        }
        return NONE;
    }

    /** The descriptor of one of the JDK's own file and socket channels, if it is open. */
    public static int descriptorOf(Channel channel) {
        long id = BY_TYPE.get(channel.getClass()).descriptor;
        Object descriptor = id == NONE || !channel.isOpen() ? null : Syscalls.getObjectField(channel, id);
        return descriptor == null || NUMBER == NONE ? UNKNOWN : Syscalls.getIntField(descriptor, NUMBER);
    }

    /** The descriptor of the file of a {@code DefaultFileRegion}, of any copy of Netty. */
    public static int fileOf(Object region) {
        Ids ids = BY_TYPE.get(region.getClass());
        boolean found = ids.file != NONE && ids.transferred != NONE;
        return found && Syscalls.getObjectField(region, ids.file) instanceof FileChannel file
                ? descriptorOf(file)
                : UNKNOWN;
    }

    /** Does nothing unless {@link #fileOf} knows the region's class. */
    public static void setTransferred(Object region, long bytes) {
        long id = BY_TYPE.get(region.getClass()).transferred;
        if (id != NONE) {
            Syscalls.setLongField(region, id, bytes);
        }
    }
}
