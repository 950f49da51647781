package io.nettysmc.engine.verbs;

/** The events of a device that end queue pairs. No other event is of interest. */
enum DeviceFailure {
    CQ_ERROR(0),
    QP_FATAL(1),
    QP_REQUEST_ERROR(2),
    QP_ACCESS_ERROR(3),
    DEVICE_FATAL(8),
    PORT_ERROR(10);

    /** A bit for each code whose event names a queue pair. */
    static final int NAMING_QUEUE_PAIRS = 1 << QP_FATAL.code | 1 << QP_REQUEST_ERROR.code | 1 << QP_ACCESS_ERROR.code;

    /** In {@code enum ibv_event_type}. */
    final int code;

    DeviceFailure(int code) {
        this.code = code;
    }

    /** Whether an event that names {@code element} ends the queue pair with this number, on this port. */
    boolean ends(int element, int qpNumber, int port) {
        return switch (this) {
            case CQ_ERROR, DEVICE_FATAL -> true;
            case PORT_ERROR -> element == port;
            default -> element == qpNumber;
        };
    }
}
