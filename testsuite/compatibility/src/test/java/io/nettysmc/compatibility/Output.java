package io.nettysmc.compatibility;

/** What a program printed, among which are its findings, as lines of {@code name=value}. */
record Output(String out, String err) {
    String text(String name) {
        return out.lines()
                .filter(line -> line.startsWith(name + '='))
                .map(line -> line.substring(name.length() + 1))
                .findFirst()
                .orElseThrow(() -> new AssertionError("There is no " + name + " in:\n" + this));
    }

    long number(String name) {
        return Long.parseLong(text(name));
    }

    @Override
    public String toString() {
        return out + err;
    }
}
