package dev.coppice.bench;

import java.util.List;

/** A family of benchmarks, as {@code coppice bench NAME ARGS...} runs it. */
public interface Suite {
    void run(List<String> args, Report report);
}
