package io.nettysmc.engine.verbs;

/** The events of a device that end queue pairs. No other event is of interest. */
enum DeviceFailure {
    CQ_ERROR(0),
    QP_FATAL(1),
    QP_REQUEST_ERROR(2),
    QP_ACCESS_ERROR(3),
    DEVICE_FATAL(8),
    PORT_ERROR(10);

    /** In {@code enum ibv_event_type}. */
    final int code;

    DeviceFailure(int code) {
        this.code = code;
    }

    /**
     * Whether an event ends the queue pair that has these pointers and this port.
     *
     * @param element what the event names: a pointer, or in the low half a port's number
     */
    boolean ends(long element, long queuePair, long completionQueue, int port) {
        return switch (this) {
            case DEVICE_FATAL -> true;
            case PORT_ERROR -> (int) element == port;
            case CQ_ERROR -> element == completionQueue;
            case QP_FATAL, QP_REQUEST_ERROR, QP_ACCESS_ERROR -> element == queuePair;
        };
    }
}
