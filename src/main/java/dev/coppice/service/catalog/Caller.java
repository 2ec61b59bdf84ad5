package dev.coppice.service.catalog;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * Who is changing the catalog. It is bound where work begins: in a route, a job's attempt, a schedule's run or a rule.
 * What that thread then commits is recorded under it.
 *
 * @param name is stored and shown, so it holds no secret
 * @param job the job that acts for that caller, if one does
 */
public record Caller(String name, @Nullable Long job) {
    private static final ScopedValue<Caller> CURRENT = ScopedValue.newInstance();
    private static final Caller SERVICE = named("service");

    public static Caller named(String name) {
        return new Caller(name, null);
    }

    public static Caller schedule(String name) {
        return named("schedule " + name);
    }

    public static Caller rule(String name) {
        return named("rule " + name);
    }

    public static Caller of(Job job) {
        return new Caller(requireNonNullElse(job.requestedBy(), "unknown"), job.id());
    }

    /** The service itself, if none is bound. */
    static Caller current() {
        return CURRENT.orElse(SERVICE);
    }

    public void run(Runnable work) {
        ScopedValue.where(CURRENT, this).run(work);
    }

    public <T, X extends Throwable> T call(ScopedValue.CallableOp<T, X> work) throws X {
        return ScopedValue.where(CURRENT, this).call(work);
    }
}
