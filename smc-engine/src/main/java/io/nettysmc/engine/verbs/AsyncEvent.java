package io.nettysmc.engine.verbs;

import java.util.Arrays;

/**
 * Something that a device reports outside its completion queues.
 *
 * @param element a queue pair's number or a port's, as the type's scope says; otherwise 0
 */
public record AsyncEvent(Type type, int element) {
    /** What an event is about. */
    private enum Scope {
        QUEUE_PAIR,
        PORT,
        OTHER
    }

    /** In the order of {@code enum ibv_event_type}. */
    public enum Type {
        CQ_ERROR(Scope.OTHER),
        QP_FATAL(Scope.QUEUE_PAIR),
        QP_REQUEST_ERROR(Scope.QUEUE_PAIR),
        QP_ACCESS_ERROR(Scope.QUEUE_PAIR),
        COMMUNICATION_ESTABLISHED(Scope.QUEUE_PAIR),
        SEND_QUEUE_DRAINED(Scope.QUEUE_PAIR),
        PATH_MIGRATED(Scope.QUEUE_PAIR),
        PATH_MIGRATION_ERROR(Scope.QUEUE_PAIR),
        DEVICE_FATAL(Scope.OTHER),
        PORT_ACTIVE(Scope.PORT),
        PORT_ERROR(Scope.PORT),
        LID_CHANGE(Scope.PORT),
        PKEY_CHANGE(Scope.PORT),
        SM_CHANGE(Scope.PORT),
        SRQ_ERROR(Scope.OTHER),
        SRQ_LIMIT_REACHED(Scope.OTHER),
        QP_LAST_REQUEST_REACHED(Scope.QUEUE_PAIR),
        CLIENT_REREGISTER(Scope.PORT),
        GID_CHANGE(Scope.PORT),
        UNKNOWN(Scope.OTHER);

        private final Scope scope;

        Type(Scope scope) {
            this.scope = scope;
        }
    }

    /** A bit for each type that names a queue pair. */
    static final int QUEUE_PAIR_TYPES = Arrays.stream(Type.values())
            .filter(type -> type.scope == Scope.QUEUE_PAIR)
            .mapToInt(type -> 1 << type.ordinal())
            .sum();

    boolean namesQueuePair() {
        return type.scope == Scope.QUEUE_PAIR;
    }

    static AsyncEvent of(int code, int element) {
        Type type = Type.values()[Math.min(code, Type.UNKNOWN.ordinal())];
        return new AsyncEvent(type, type.scope == Scope.OTHER ? 0 : element);
    }
}
