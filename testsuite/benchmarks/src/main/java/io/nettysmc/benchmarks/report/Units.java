package io.nettysmc.benchmarks.report;

import java.math.BigDecimal;
import java.math.MathContext;

/** Figures to three significant digits. */
final class Units {
    private static final MathContext DIGITS = new MathContext(3);

    private Units() {}

    static String number(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value).round(DIGITS).stripTrailingZeros().toPlainString()
                : Double.toString(value);
    }

    /** Ends in a decimal prefix, for the caller to add a unit to. */
    static String count(double value) {
        return scale(value, "", "k", "M", "G");
    }

    static String time(double nanos) {
        return scale(nanos, "ns", "us", "ms", "s");
    }

    private static String scale(double value, String... units) {
        int unit = 0;
        double scaled = value;
        while (scaled >= 999.5 && unit < units.length - 1) {
            scaled /= 1000;
            unit++;
        }
        return number(scaled) + " " + units[unit];
    }
}
