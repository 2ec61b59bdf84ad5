package dev.coppice.lib.frame.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.CudaException;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.coppice.lib.dataset.FileFormat;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ScanVocabularies;
import dev.coppice.lib.frame.WrittenRows;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.expression.FilterChain;
import dev.coppice.lib.pipeline.expression.Program;
import dev.coppice.lib.storage.ConcurrentRequests;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Runs programs over scans on the device. For one thread. */
final class ProgramRunner implements AutoCloseable {

    private final DeviceBudget budget;
    private final Runnable throwIfCancelled;
    private final int threads;
    private final HostDecoder host;
    private final ScanVocabularies vocabularies;

    ProgramRunner(Storage storage, FrameSettings settings, DeviceBudget budget, Runnable throwIfCancelled) {

        this.budget = budget;
        threads = settings.threads();
        this.throwIfCancelled = throwIfCancelled;
        host = new HostDecoder(storage, settings, budget, throwIfCancelled);
        vocabularies = new ScanVocabularies(storage, settings);
    }

    DeviceBudget budget() {
        return budget;
    }

    long rowsDecodedOnHost() {
        return host.rowsDecoded();
    }

    void throwIfCancelled() {
        throwIfCancelled.run();
    }

    /** Lends {@code more} the results, never empty, in the rows where the condition is true, until it says false. */
    WrittenRows select(Scan scan, List<Expr> results, Expr condition, Predicate<Table> more) {
        long[] counts = new long[2];
        ReadReport report = computeWith(scan, results, condition, table -> {
            try (Table all = Columns.table(Columns.of(table).subList(0, results.size()));
                    Table chosen =
                            condition.isTrue() ? Columns.share(all) : all.filter(table.getColumn(results.size()))) {
                counts[0] += all.getRowCount();
                counts[1] += chosen.getRowCount();
                return chosen.getRowCount() == 0 || more.test(chosen);
            }
        });
        return new WrittenRows(counts[0], counts[1], report);
    }

    WrittenRows forEach(Scan scan, List<Expr> results, Expr condition, Consumer<Table> action) {
        return select(scan, results, condition, table -> {
            action.accept(table);
            return true;
        });
    }

    /** As {@link #compute}, with the condition as a last result. It counts what each filter of a chain drops. */
    ReadReport computeWith(Scan scan, List<Expr> results, Expr condition, Predicate<Table> more) {
        List<Expr> wanted = with(results, condition);
        FilterChain chain = FilterChain.in(condition).orElse(null);
        if (chain == null) {
            return compute(scan, wanted, more);
        }
        long[] dropped = new long[chain.filters()];
        ReadReport report = compute(scan, with(wanted, chain.passed()), table -> {
            for (int i = 0; i < dropped.length; i++) {
                try (Scalar filter = Scalar.fromLong(i);
                        ColumnVector stopped = table.getColumn(wanted.size()).equalTo(filter)) {
                    dropped[i] += Columns.sum(stopped);
                }
            }
            try (Table own = Columns.table(Columns.of(table).subList(0, wanted.size()))) {
                return more.test(own);
            }
        });
        return report.withDropped(Arrays.stream(dropped).boxed().toList());
    }

    /** Lends {@code more} the results for every row, a table at a time, until it says false. */
    ReadReport compute(Scan scan, List<Expr> results, Predicate<Table> more) {
        throwIfCancelled.run();
        Program compiled = Program.of(results);
        return guarded(() -> {
            try (DeviceProgram program =
                    new DeviceProgram(compiled, new DeviceVocabularies(vocabularies.of(scan, compiled), budget))) {
                return read(scan, program.inputs(), (rows, file) -> compute(program, rows, file, more));
            }
        });
    }

    private ReadReport read(Scan scan, Schema inputs, DeviceScan.Sink sink) {
        boolean decodable = scan.snapshot().format() == FileFormat.CSV
                && scan.splits().stream()
                        .allMatch(split -> FieldTable.supports(
                                requireNonNull(scan.snapshot().layout(split).dialect())));
        Optional<TextKernels> kernels =
                decodable ? ConcurrentRequests.await(TextKernels.load(), throwIfCancelled) : Optional.empty();
        if (kernels.isPresent()) {
            return new DeviceTextScan(kernels.get(), host.files(scan), scan.splits(), inputs, budget, threads)
                    .run(sink);
        }
        try (DeviceScan pass = new DeviceScan(host, budget, scan, inputs, sink)) {
            return pass.run();
        }
    }

    private boolean compute(DeviceProgram program, Table rows, int file, Predicate<Table> more) {
        int most = budget.rowsAtOnce(program.peakColumns());
        for (long from = 0; from < rows.getRowCount(); from += most) {
            throwIfCancelled.run();
            try (Table some = Columns.slice(rows, (int) from, most);
                    Table computed = program.run(some, file)) {
                if (!more.test(computed)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Runs work on the device, and makes its failures ours. */
    <T> T guarded(Supplier<T> work) {
        try {
            return work.get();
        } catch (OutOfMemoryError e) {
            throw new CoppiceException(
                    ErrorCode.OUT_OF_MEMORY,
                    "Cannot prepare the rows within the job's share of the GPU (%d MiB): %s. Raise the share, or use the device cpu."
                            .formatted(budget.shareBytes() >> 20, e.getMessage()),
                    e);
        } catch (CudaException e) {
            throw new CoppiceException(ErrorCode.DEVICE_FAULT, "The GPU failed: " + e.getMessage(), e);
        }
    }

    static List<Expr> with(List<Expr> nodes, Expr last) {
        List<Expr> all = new ArrayList<>(nodes);
        all.add(last);
        return all;
    }

    @Override
    public void close() {
        host.close();
    }
}
