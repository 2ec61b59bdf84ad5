package dev.coppice.lib.forest.cpu;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Tells HotSpot to compile each method of this package whose name ends in {@code Loop} on its own, and to inline
 * {@link Vectors} and each whose name ends in {@code Inline}. Left to itself it merges the loops into their callers
 * until it runs out of registers and of its inlining budget, and then boxes vectors: the same run was 2.5 times slower
 * after that recompilation than before it.
 */
final class JitDirectives {
    private static final String DIRECTIVES = """
            [{match: "dev/coppice/lib/forest/cpu/*.*", c2: {inline: [
                "-dev/coppice/lib/forest/cpu/*.*Loop",
                "+dev/coppice/lib/forest/cpu/*.*Inline",
                "+dev/coppice/lib/forest/cpu/Vectors.*"]}}]
            """;

    private static final AtomicBoolean ADDED = new AtomicBoolean();

    private JitDirectives() {}

    /** Adds the directives, once. Only speed depends on them, so a JVM that refuses them just gets a warning. */
    static void add() {
        if (ADDED.getAndSet(true)) {
            return;
        }
        try {
            Path file = Files.createTempFile("coppice-jit", ".json");
            try {
                Files.writeString(file, DIRECTIVES);
                ManagementFactory.getPlatformMBeanServer()
                        .invoke(
                                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                                "compilerDirectivesAdd",
                                new Object[] {new String[] {"\"" + file + "\""}},
                                new String[] {String[].class.getName()});
            } finally {
                Files.delete(file);
            }
        } catch (IOException | JMException e) {
            System.getLogger(JitDirectives.class.getName())
                    .log(Level.WARNING, "Predictions on the CPU may be slower: cannot direct the JIT ({0})", e);
        }
    }
}
