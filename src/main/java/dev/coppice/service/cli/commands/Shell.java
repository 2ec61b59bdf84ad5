package dev.coppice.service.cli.commands;

import java.io.InputStream;
import java.io.PrintStream;
import java.util.Map;

/**
 * What a command is given by whoever runs it.
 *
 * @param terminal whether {@code err} is one, which only the launcher can tell
 */
record Shell(InputStream in, PrintStream out, PrintStream err, boolean terminal, Map<String, String> environment) {
    static Shell ofThisProcess() {
        return new Shell(System.in, System.out, System.err, Boolean.getBoolean("coppice.terminal"), System.getenv());
    }
}
