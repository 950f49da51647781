package io.nettysmc.engine.linux;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/** A field of another library's class, reached through JNI, which needs no JVM flag. Any thread. */
public final class PrivateField {
    private final Class<?> owner;
    private final Class<?> type;
    private final long id;

    private PrivateField(Field field) {
        this.owner = field.getDeclaringClass();
        this.type = field.getType();
        this.id = Syscalls.fieldId(field);
    }

    /** Returns null unless {@code owner} itself declares such an instance field. */
    public static @Nullable PrivateField find(Class<?> owner, String name, Class<?> type) {
        for (Field field : owner.getDeclaredFields()) {
            if (field.getName().equals(name) && field.getType() == type && !Modifier.isStatic(field.getModifiers())) {
                return new PrivateField(field);
            }
        }
        return null;
    }

    public @Nullable Object get(Object target) {
        return Syscalls.getObjectField(checked(target, !type.isPrimitive()), id);
    }

    int getInt(Object target) {
        return Syscalls.getIntField(checked(target, type == int.class), id);
    }

    public void setLong(Object target, long value) {
        Syscalls.setLongField(checked(target, type == long.class), id, value);
    }

    /** JNI checks nothing itself. */
    private Object checked(Object target, boolean typeFits) {
        if (!typeFits || !owner.isInstance(target)) {
            throw new IllegalArgumentException("Not a " + type + " field of " + target);
        }
        return target;
    }
}
