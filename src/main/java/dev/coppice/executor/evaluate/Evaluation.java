package dev.coppice.executor.evaluate;

import dev.coppice.lib.dataset.ReadReport;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.xgboost.Jackknife;
import dev.coppice.lib.xgboost.Measure;
import dev.coppice.lib.xgboost.Predicted;
import dev.coppice.lib.xgboost.RowSubsets;
import dev.coppice.messages.evaluate.EvaluatePlan;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Scores batches of rows with every version, and adds them to all the sums that a worker keeps. Not thread-safe. */
final class Evaluation {
    /** The predictions that are held at once, over all the versions and classes. */
    private static final int MOST_VALUES = 1 << 22;

    private final EvaluatePlan plan;
    private final EvaluatedColumns columns;
    private final LoadedVersions versions;
    private final SegmentSums overall;
    private final List<List<SegmentSums>> segments;
    private final List<VersionSums.Builder> versionSums;
    private final HashSample sample;

    Evaluation(EvaluatePlan plan, List<List<String>> segmentValues, EvaluatedColumns columns, LoadedVersions versions) {
        this.plan = plan;
        this.columns = columns;
        this.versions = versions;
        List<Measure> measures = eachVersion()
                .mapToObj(
                        i -> Measure.usual(plan.truth().kind(), versions.get(i).threshold())
                                .only(plan.metrics()))
                .toList();
        int outputs = plan.truth().outputs();
        int segmentCount =
                segmentValues.stream().mapToInt(values -> values.size() + 1).sum();
        overall = SegmentSums.empty(measures, outputs, 1);
        segments = segmentValues.stream()
                .map(values -> Stream.generate(() -> SegmentSums.empty(measures, outputs, segmentCount))
                        .limit(values.size() + 1L)
                        .toList())
                .toList();
        versionSums = measures.stream().map(VersionSums.Builder::new).toList();
        sample = new HashSample(plan.sampleRows());
    }

    void add(Batch batch) {
        int most =
                Math.max(1, MOST_VALUES / plan.versions().size() / plan.truth().outputs());
        for (int from = 0; from < batch.rows(); from += most) {
            score(batch.slice(from, Math.min(batch.rows(), from + most)));
        }
    }

    private void score(Batch batch) {
        long[] hashes = columns.hashes(batch);
        float[] labels = columns.labels(batch);
        int[] groups = new int[batch.rows()];
        Arrays.setAll(groups, row -> (int) (hashes[row] % Jackknife.GROUPS));
        ScoredRows scored = ScoredRows.of(
                eachVersion()
                        .mapToObj(i -> new Predicted(predict(batch, i), labels, null))
                        .toList(),
                groups);

        int[] all = IntStream.range(0, batch.rows()).toArray();
        overall.add(scored, all);
        int[] measured = scored.measured(all);
        eachVersion()
                .forEach(i ->
                        versionSums.get(i).add(RowSubsets.take(scored.versions().get(i), measured)));
        for (int column = 0; column < segments.size(); column++) {
            List<SegmentSums> sums = segments.get(column);
            int[][] members = RowSubsets.byKey(columns.segments(batch, column), sums.size());
            for (int segment = 0; segment < members.length; segment++) {
                sums.get(segment).add(scored, members[segment]);
            }
        }
        for (int row : all) {
            if (sample.takes(hashes[row])) {
                sample.add(hashes[row], features(batch, row));
            }
        }
    }

    private float[] predict(Batch batch, int index) {
        LoadedVersion version = versions.get(index);
        Matrix values = version.predict(version.encode(columns.features(batch, index), batch.rows()));
        float[] rounded = new float[values.rows() * values.columns()];
        values.copyTo(Matrix.of(rounded, values.rows(), values.columns()));
        return rounded;
    }

    /** One row's features for each version, and none for a version that needs no sample. */
    private double[][] features(Batch batch, int row) {
        return eachVersion()
                .mapToObj(i -> !plan.versions().get(i).needsSample()
                        ? new double[0]
                        : columns.features(batch, i).stream()
                                .mapToDouble(column -> column[row])
                                .toArray())
                .toArray(double[][]::new);
    }

    private IntStream eachVersion() {
        return IntStream.range(0, plan.versions().size());
    }

    EvaluateTask.Output output(ReadReport report) {
        return new EvaluateTask.Output(
                overall,
                segments,
                versionSums.stream().map(VersionSums.Builder::build).toList(),
                sample.rows(),
                report);
    }
}
