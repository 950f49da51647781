package io.nettysmc.engine.monitor;

import java.util.Arrays;
import java.util.List;

/** Lines text up in columns. */
public final class Table {
    private Table() {}

    /** A line for each row. All rows have the same number of cells. */
    public static String of(List<List<String>> rows) {
        StringBuilder text = new StringBuilder();
        int[] widths = new int[rows.get(0).size()];
        rows.forEach(row ->
                Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).length())));
        for (List<String> row : rows) {
            for (int i = 0; i < widths.length - 1; i++) {
                text.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
            }
            text.append(row.get(widths.length - 1)).append('\n');
        }
        return text.toString();
    }
}
