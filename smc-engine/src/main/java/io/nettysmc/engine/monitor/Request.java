package io.nettysmc.engine.monitor;

import io.nettysmc.engine.monitor.StatusSocket.Answer;
import io.nettysmc.engine.status.Log;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a command asks. The process words the answer. The parameter {@code pid} gives its number as the command sees it,
 * and {@code seconds} the length of a comparison.
 */
enum Request {
    STATUS,
    ALL,
    JSON,
    METRICS,
    OFF,
    ON,
    COMPARE;

    private static final long RETURN_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    boolean setsSwitch() {
        return this == OFF || this == ON;
    }

    String methodAndPath() {
        return (setsSwitch() || this == COMPARE ? "POST /" : "GET /") + name().toLowerCase(Locale.ROOT);
    }

    /** Carries out the request with this first line. It throws only if its command has gone. */
    static Answer answer(String line, Monitor monitor, StatusSocket socket) throws IOException {
        List<String> known = Arrays.stream(values()).map(Request::methodAndPath).toList();
        int index = known.indexOf(line.split("\\?| HTTP/", 2)[0]);
        if (index < 0) {
            return Answer.failed("Its release of the transport knows only these requests: " + known + '.');
        }
        if (!values()[index].setsSwitch()) {
            monitor.updateTotals();
        }
        long pid = parameter(line, "pid", ProcessHandle.current().pid());
        return switch (values()[index]) {
            case STATUS -> Answer.ok(ReportText.brief(new Reporter(monitor).report(pid)));
            case ALL -> Answer.ok(ReportText.whole(new Reporter(monitor).report(pid)));
            case JSON -> Answer.ok(Json.of(new Reporter(monitor).report(pid)));
            case METRICS -> Answer.ok(Prometheus.of(monitor.meters()));
            case OFF -> signed(pid, switchOff(monitor));
            case ON -> signed(pid, switchOn(monitor));
            case COMPARE -> {
                Duration time = Duration.ofSeconds(parameter(line, "seconds", Comparison.USUAL_TIME.toSeconds()));
                yield signed(pid, new Comparison(monitor, socket, time).run());
            }
        };
    }

    private static long parameter(String line, String name, long byDefault) {
        Matcher value = Pattern.compile("[?&]" + name + "=(\\d{1,10})").matcher(line);
        return value.find() ? Long.parseLong(value.group(1)) : byDefault;
    }

    private static Answer signed(long pid, Answer answer) {
        return new Answer(answer.succeeded(), "Process " + pid + ", " + Reporter.program() + ": " + answer.text());
    }

    private static Answer switchOn(Monitor monitor) {
        monitor.controls.setSwitchedOff(false);
        String whyOff = monitor.whyOff();
        if (whyOff != null) {
            return Answer.failed("The kill switch is taken back, but upgrades stay off. " + whyOff);
        }
        Log.info("Upgrades are allowed again.");
        return Answer.ok("Upgrades are allowed. Connections move again as they carry traffic.");
    }

    private static Answer switchOff(Monitor monitor) {
        monitor.controls.setSwitchedOff(true);
        // This comes after the switch, since a log can block.
        Log.info("The kill switch is thrown: connections return to TCP.");
        long deadline = System.nanoTime() + RETURN_NANOS;
        while (monitor.controls.isSwitchedOff()
                && monitor.countOnFabric(false) > 0
                && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(LOOK_NANOS);
        }
        long late = monitor.countOnFabric(false);
        long spared = monitor.countOnFabric(true);
        if (monitor.policy().whyOff() == null) {
            return Answer.failed("Another command has allowed upgrades again meanwhile.");
        }
        if (late > 0) {
            return Answer.failed("Upgrades are off, but connections are still on a fabric: " + late
                    + ". Each returns to TCP once its event loop and, on RDMA, its peer run.");
        }
        return Answer.ok("Upgrades are off, and every connection is on TCP"
                + (spared == 0 ? "." : ", but for those that require a fabric: " + spared + '.'));
    }
}
