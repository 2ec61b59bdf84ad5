package dev.coppice.service.cli;

import java.io.PrintStream;

/** Redraws one line on a terminal. Elsewhere it prints a line for each tenth. */
public final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;

    private final PrintStream out;
    private final boolean terminal;
    private String drawn = "";
    private int lastTenth = -1;

    public ProgressBar(PrintStream out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    /** Shows a share of the work, from 0 to 1. */
    public synchronized void show(double progress, String phase) {
        int filled = (int) (Math.clamp(progress, 0, 1) * WIDTH);
        String line = "   [%s%s] %3d%% %s"
                .formatted("#".repeat(filled), ".".repeat(WIDTH - filled), (int) (100 * progress), phase);
        if (terminal && !line.equals(drawn)) {
            out.print("\r" + line + " ".repeat(Math.max(0, drawn.length() - line.length())));
            out.flush();
            drawn = line;
        } else if (!terminal && (int) (10 * progress) > lastTenth) {
            lastTenth = (int) (10 * progress);
            out.println(line);
        }
    }

    /** Ends the line, so that other text can follow. */
    @Override
    public synchronized void close() {
        if (!drawn.isEmpty()) {
            out.println();
            drawn = "";
        }
    }
}
