package io.nettysmc.engine.settings;

/** TCP ports from {@code first} to {@code last}. */
public record PortRange(int first, int last) {
    private static final int HIGHEST = 65_535;

    /** Reads {@code port} or {@code first-last}, or throws {@link IllegalArgumentException}. */
    static PortRange parse(String text) {
        String[] ends = text.split("-", 2);
        int first = Integer.parseInt(ends[0].strip());
        int last = Integer.parseInt(ends[ends.length - 1].strip());
        if (first < 1 || last < first || last > HIGHEST) {
            throw new IllegalArgumentException(text);
        }
        return new PortRange(first, last);
    }

    boolean contains(int port) {
        return port >= first && port <= last;
    }

    @Override
    public String toString() {
        return first == last ? Integer.toString(first) : first + "-" + last;
    }
}
