package io.nettysmc.engine.settings;

/** Whether a connection leaves TCP. */
public enum Mode {
    AUTO,
    /** Application bytes are barred from TCP. */
    REQUIRED,
    OFF
}
