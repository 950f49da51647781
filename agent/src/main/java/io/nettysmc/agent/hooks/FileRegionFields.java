package io.nettysmc.agent.hooks;

import static java.util.Objects.requireNonNull;

import io.nettysmc.engine.linux.JdkDescriptors;
import io.nettysmc.engine.linux.PrivateField;
import java.nio.channels.FileChannel;

/** The private fields of one copy of Netty's DefaultFileRegion, which Netty's own native sendfile uses too. */
final class FileRegionFields {
    private static final ClassValue<FileRegionFields> BY_TYPE = new ClassValue<>() {
        @Override
        protected FileRegionFields computeValue(Class<?> type) {
            Class<?> region = type;
            while (!region.getName().endsWith(".channel.DefaultFileRegion")) {
                region = region.getSuperclass();
            }
            return new FileRegionFields(region);
        }
    };

    private final PrivateField file;
    private final PrivateField transferred;

    private FileRegionFields(Class<?> type) {
        file = requireNonNull(PrivateField.find(type, "file", FileChannel.class));
        transferred = requireNonNull(PrivateField.find(type, "transferred", long.class));
    }

    static FileRegionFields of(Object region) {
        return BY_TYPE.get(region.getClass());
    }

    /** The descriptor of the region's file, or {@link JdkDescriptors#UNKNOWN}. */
    int descriptor(Object region) {
        return file.get(region) instanceof FileChannel open ? JdkDescriptors.of(open) : JdkDescriptors.UNKNOWN;
    }

    void setTransferred(Object region, long bytes) {
        transferred.setLong(region, bytes);
    }
}
