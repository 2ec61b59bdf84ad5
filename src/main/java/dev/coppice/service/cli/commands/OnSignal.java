package dev.coppice.service.cli.commands;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.CountDownLatch;

/** Until it is closed, runs an action if the process is told to end, as by Ctrl-C. */
final class OnSignal implements AutoCloseable {
    private final Thread hook;

    OnSignal(Runnable action) {
        hook = new Thread(action, "on-signal");
        Runtime.getRuntime().addShutdownHook(hook);
    }

    @Override
    public void close() {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException _) {
            // The action is running, and the JVM halts after it. Going on would close the client that it uses.
            Uninterruptibles.awaitUninterruptibly(new CountDownLatch(1));
        }
    }
}
