package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.OrderByArg;
import ai.rapids.cudf.Table;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.Fitter;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.frame.ScratchFiles;
import dev.coppice.lib.frame.Summary;
import dev.coppice.lib.pipeline.Fit;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import dev.coppice.lib.pipeline.table.TableOperation;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Fits every column in one pass. Counts that outgrow the budget go to blocks, and DuckDB finishes any that still do not fit. */
final class DeviceFitter implements Fitter {
    private final ProgramRunner passes;
    private final DeviceBudget budget;
    private final FrameSettings settings;
    private final Supplier<Fitter> host;

    DeviceFitter(ProgramRunner passes, FrameSettings settings, Supplier<Fitter> host) {
        this.passes = passes;
        this.budget = passes.budget();
        this.settings = settings;
        this.host = host;
    }

    @Override
    public List<Summary> fit(Scan scan, List<Fit> fits, ScratchFiles files) {
        Map<Integer, List<Path>> spilled = new HashMap<>();
        return passes.guarded(() -> {
            try (Pass pass = new Pass(fits, files.keeping(spilled))) {
                pass.run(scan);
                List<Summary> summaries = new ArrayList<>(pass.moments);
                for (int i = 0; i < fits.size(); i++) {
                    if (spilled.containsKey(i)) {
                        pass.spill(i);
                    } else if (fits.get(i).isCounted()) {
                        summaries.set(i, DeviceSummaries.of(fits.get(i), pass.counts.get(i), files));
                    }
                }
                pass.writer.flush();
                spilled.forEach((i, blocks) -> summaries.set(i, summarize(fits.get(i), blocks, files)));
                return summaries;
            }
        });
    }

    @Override
    public List<Summary.Moments> tally(Scan scan, List<Fit> fits, FileSink counts) {
        return passes.guarded(() -> {
            try (Pass pass = new Pass(fits, counts)) {
                pass.run(scan);
                IntStream.range(0, fits.size()).forEach(pass::spill);
                pass.writer.flush();
                return pass.moments;
            }
        });
    }

    @Override
    public Summary summarize(Fit fit, List<Path> counts, ScratchFiles files) {
        try {
            return passes.guarded(() -> {
                try (TableBuffer buffer = new TableBuffer(DeviceSummaries::addCounts)) {
                    BlockReader.read(
                            counts,
                            passes,
                            block -> DeviceOverflowException.unlessHeld(buffer, Columns.share(block), budget));
                    return DeviceSummaries.of(fit, buffer, files);
                }
            });
        } catch (DeviceOverflowException _) {
            return host.get().summarize(fit, counts, files);
        }
    }

    @Override
    public ReadReport group(Scan scan, List<KeyedFit> fits, FileSink blocks) {
        return passes.guarded(() -> {
            try (DeviceGrouping grouping = new DeviceGrouping(passes, settings, fits, blocks)) {
                return grouping.run(scan);
            }
        });
    }

    @Override
    public void merge(TableOperation.Aggregate groups, List<Path> blocks, List<Integer> by, Consumer<Batch> consumer) {
        TableOperation.Aggregate coarser = groups.coarser(by);
        try {
            var _ = passes.guarded(() -> {
                try (TableBuffer buffer = new TableBuffer(rows -> Groups.shrink(coarser, rows))) {
                    BlockReader.read(blocks, passes, block -> {
                        try (Table picked = Columns.pick(block, groups.withFolded(by))) {
                            DeviceOverflowException.unlessHeld(buffer, Groups.shrink(coarser, picked), budget);
                        }
                    });
                    return buffer.isEmpty() || downloadSorted(buffer, by.size(), coarser.output(), consumer);
                }
            });
        } catch (DeviceOverflowException _) {
            host.get().merge(groups, blocks, by, consumer);
        }
    }

    /** In the order of the first {@code keys} columns. */
    private boolean downloadSorted(TableBuffer buffer, int keys, Schema schema, Consumer<Batch> consumer) {
        OrderByArg[] order = IntStream.range(0, keys)
                .mapToObj(key -> OrderByArg.asc(key, true))
                .toArray(OrderByArg[]::new);
        try (Table merged = buffer.take();
                Table sorted = merged.orderBy(order)) {
            return Columns.download(sorted, schema, batch -> {
                passes.throwIfCancelled();
                consumer.accept(batch);
                return true;
            });
        }
    }

    private final class Pass implements AutoCloseable {
        private final List<Fit> fits;
        private final BlockWriter writer;
        private final List<Summary.Moments> moments;
        private final List<TableBuffer> counts;

        Pass(List<Fit> fits, FileSink overflow) {
            this.fits = fits;
            writer = new BlockWriter(budget, settings, overflow);
            moments = new ArrayList<>(Collections.nCopies(fits.size(), Summary.Moments.NONE));
            counts = fits.stream()
                    .map(_ -> new TableBuffer(DeviceSummaries::addCounts))
                    .toList();
        }

        void run(Scan scan) {
            List<Expr> results = fits.stream()
                    .flatMap(fit -> Stream.of(fit.value(), fit.condition()))
                    .distinct()
                    .toList();
            var _ = passes.compute(scan, results, table -> {
                for (int i = 0; i < fits.size(); i++) {
                    Fit fit = fits.get(i);
                    try (Table all = new Table(table.getColumn(results.indexOf(fit.value())));
                            Table chosen = fit.condition().isTrue()
                                    ? Columns.share(all)
                                    : all.filter(table.getColumn(results.indexOf(fit.condition())))) {
                        add(i, chosen.getColumn(0));
                    }
                }
                TableBuffer.relieve(counts, budget.held(), writer::write);
                return true;
            });
            writer.flush();
        }

        private void add(int index, ColumnVector values) {
            if (values.getNullCount() == values.getRowCount()) {
                return;
            }
            if (fits.get(index).isCounted()) {
                counts.get(index).add(DeviceSummaries.count(values));
            } else {
                moments.set(index, moments.get(index).plus(DeviceSummaries.moments(values)));
            }
        }

        void spill(int index) {
            if (!counts.get(index).isEmpty()) {
                try (Table table = counts.get(index).take()) {
                    writer.write(table, index);
                }
            }
        }

        @Override
        public void close() {
            try (writer) {
                counts.forEach(TableBuffer::close);
            }
        }
    }
}
