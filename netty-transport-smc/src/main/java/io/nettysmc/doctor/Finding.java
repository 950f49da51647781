package io.nettysmc.doctor;

/** The outcome of one check. The detail of a problem names its cure. */
record Finding(String check, Status status, String detail) {
    enum Status {
        OK,
        /** It works, but may not go on doing so. */
        WARNING,
        /** The host has no hardware for it, which is no fault. */
        ABSENT,
        FAILED
    }
}
