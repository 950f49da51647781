package io.nettysmc.engine.linux;

import java.io.FileDescriptor;
import java.nio.channels.Channel;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the descriptor behind one of the JDK's own file and socket channels. */
public final class JdkDescriptors {
    public static final int UNKNOWN = -1;

    private static final @Nullable PrivateField NUMBER = PrivateField.find(FileDescriptor.class, "fd", int.class);
    private static final ClassValue<Optional<PrivateField>> DESCRIPTOR = new ClassValue<>() {
        @Override
        protected Optional<PrivateField> computeValue(Class<?> type) {
            boolean jdk = type.getModule() == Object.class.getModule();
            return Optional.ofNullable(jdk ? PrivateField.find(type, "fd", FileDescriptor.class) : null);
        }
    };

    private JdkDescriptors() {}

    /** Returns {@link #UNKNOWN} for a channel that is closed, or of another kind. */
    public static int of(Channel channel) {
        PrivateField field = DESCRIPTOR.get(channel.getClass()).orElse(null);
        Object descriptor = field == null || !channel.isOpen() ? null : field.get(channel);
        return descriptor == null || NUMBER == null ? UNKNOWN : NUMBER.getInt(descriptor);
    }
}
