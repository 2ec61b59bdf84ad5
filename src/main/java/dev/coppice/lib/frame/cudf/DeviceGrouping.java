package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Table;
import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.frame.FileSink;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.Scan;
import dev.coppice.lib.pipeline.expression.Expr;
import dev.coppice.lib.pipeline.keyed.KeyedFit;
import java.util.List;

/** {@link Fitter#group} on the device, in one pass. Groups that outgrow the budget go to blocks early. */
final class DeviceGrouping implements AutoCloseable {
    private final ProgramRunner passes;
    private final List<KeyedFit> fits;
    private final BlockWriter writer;
    private final List<TableBuffer> groups;

    DeviceGrouping(ProgramRunner passes, FrameSettings settings, List<KeyedFit> fits, FileSink blocks) {
        this.passes = passes;
        this.fits = fits;
        writer = new BlockWriter(passes.budget(), settings, blocks);
        groups = fits.stream()
                .map(fit -> new TableBuffer(rows -> Groups.shrink(fit.groups(), rows)))
                .toList();
    }

    ReadReport run(Scan scan) {
        List<Expr> results =
                fits.stream().flatMap(fit -> fit.nodes().stream()).distinct().toList();
        ReadReport report = passes.compute(scan, results, table -> {
            for (int i = 0; i < fits.size(); i++) {
                KeyedFit fit = fits.get(i);
                ColumnVector counted = table.getColumn(results.indexOf(fit.condition()));
                try (Table all = Columns.pick(
                                table,
                                fit.columns().stream().map(results::indexOf).toList());
                        Table chosen =
                                Columns.sum(counted) == all.getRowCount() ? Columns.share(all) : all.filter(counted)) {
                    if (chosen.getRowCount() > 0) {
                        groups.get(i).add(Groups.shrink(fit.groups(), chosen));
                    }
                }
            }
            TableBuffer.relieve(groups, passes.budget().held(), writer::write);
            return true;
        });
        for (int i = 0; i < fits.size(); i++) {
            if (!groups.get(i).isEmpty()) {
                try (Table table = groups.get(i).take()) {
                    writer.write(table, i);
                }
            }
        }
        writer.flush();
        return report;
    }

    @Override
    public void close() {
        try (writer) {
            groups.forEach(TableBuffer::close);
        }
    }
}
