package dev.coppice.lib.dataset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.StoredFile;
import dev.coppice.lib.table.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SplitsTest {
    private static final Dialect PLAIN =
            new Dialect(Compression.NONE, "UTF-8", ",", "", "", 0, true, List.of(), "", false, false, List.of());

    @Test
    void sharesWholeTextFilesInOrder() {
        Snapshot text = snapshot(
                FileFormat.CSV,
                LongStream.of(10, 60, 20, 30)
                        .mapToObj(bytes -> file(bytes, List.of()))
                        .toList());

        assertThat(Splits.balance(text, 2).stream()
                        .map(share -> share.stream().map(Split::file).toList()))
                .containsExactly(List.of(0, 1), List.of(2, 3));
        assertThat(Splits.roughRanges(text, 6))
                .hasSize(6)
                .filteredOn(List::isEmpty)
                .hasSize(2);
    }

    @Test
    void cutsLargeTextIntoEvenRangesOfWhichEachWorkerHasOneOfAFile() {
        Random random = new Random(2);
        for (int trial = 0; trial < 200; trial++) {
            List<DataFile> files = random.longs(random.nextInt(1, 5), 1, 30 << 20)
                    .mapToObj(bytes -> file(bytes, List.of()))
                    .toList();
            Snapshot text = snapshot(FileFormat.CSV, files);
            int workers = random.nextInt(1, 12);
            long[] next = new long[files.size()];
            for (List<Split> share : Splits.roughRanges(text, workers)) {
                assertThat(share).map(Split::file).doesNotHaveDuplicates();
                long bytes = 0;
                for (Split split : share) {
                    Split.ByteRange range = split.range() == null
                            ? new Split.ByteRange(0, text.file(split).file().bytes(), 0)
                            : split.range();
                    assertThat(range.start()).isEqualTo(next[split.file()]);
                    next[split.file()] = range.end();
                    bytes += range.end() - range.start();
                }
                assertThat(bytes).isLessThanOrEqualTo(text.bytes() / workers + (3 << 20));
            }
            assertThat(next)
                    .containsExactly(files.stream()
                            .mapToLong(file -> file.file().bytes())
                            .toArray());
        }
    }

    @Test
    void cutsAParquetFileIntoRuns() {
        Snapshot parquet =
                snapshot(FileFormat.PARQUET, List.of(file(400, List.of(5L, 0L, 5L, 5L, 5L)), file(900, List.of())));
        assertThat(Splits.balance(parquet, 2))
                .containsExactly(List.of(new Split(0, 0, 3, 0, 10)), List.of(new Split(0, 3, 2, 10, 10)));
    }

    @Test
    void everyRowIsInOneSplitAndSharesAreWithinARowGroupOfEven() {
        Random random = new Random(1);
        for (int trial = 0; trial < 200; trial++) {
            List<DataFile> files = new ArrayList<>();
            for (int i = random.nextInt(1, 8); i > 0; i--) {
                List<Long> groups =
                        random.longs(random.nextInt(9), 0, 100).boxed().toList();
                files.add(file(sum(groups) * 3, groups));
            }
            Snapshot snapshot = snapshot(FileFormat.PARQUET, files);
            int workers = random.nextInt(1, 9);
            long[] next = new long[files.size()];
            for (List<Split> share : Splits.balance(snapshot, workers)) {
                for (Split split : share) {
                    List<Long> groups = snapshot.file(split).rowGroups();
                    assertThat(split.firstRow())
                            .isEqualTo(next[split.file()])
                            .isEqualTo(sum(groups.subList(0, split.firstRowGroup())));
                    next[split.file()] += split.rows();
                    assertThat(next[split.file()])
                            .isEqualTo(sum(groups.subList(0, split.firstRowGroup() + split.rowGroups())));
                }
                assertThat(share.stream().mapToLong(Split::rows).sum())
                        .isLessThanOrEqualTo(snapshot.rows() / workers + 100);
            }
            assertThat(next)
                    .containsExactly(files.stream().mapToLong(DataFile::rows).toArray());
        }
    }

    private static long sum(List<Long> numbers) {
        return numbers.stream().mapToLong(Long::longValue).sum();
    }

    private static DataFile file(long bytes, List<Long> groups) {
        return new DataFile(
                new StoredFile(Location.stored("f"), bytes, "v"), 0, sum(groups), groups, Map.of(), null, null);
    }

    private static Snapshot snapshot(FileFormat format, List<DataFile> files) {
        return new Snapshot(
                StoredFormat.SNAPSHOT.version(),
                format,
                new Schema(List.of()),
                Map.of(),
                List.of(new Layout(List.of(), PLAIN)),
                files,
                true,
                List.of(),
                Map.of(),
                null);
    }
}
