package dev.coppice.lib.forest.cuda;

import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** A fixed set of things that threads take in turn. The one given back last, still in the caches, is taken first. */
final class ResourcePool<T> {
    private final Deque<T> free;
    private final Semaphore available;

    ResourcePool(List<T> items) {
        free = new ConcurrentLinkedDeque<>(items);
        available = new Semaphore(items.size(), true);
    }

    /** Lends one to {@code work}, and waits if none is free. */
    void use(Consumer<T> work) {
        available.acquireUninterruptibly();
        T item = free.pop();
        try {
            work.accept(item);
        } finally {
            free.push(item);
            available.release();
        }
    }
}
