package io.nettysmc.engine.disnilog;

/** Stands in for {@code org.slf4j.Logger}. */
public interface Logger {
    void info(String message);
}
