package dev.coppice.lib.frame.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Split;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.frame.SplitFiles;
import dev.coppice.lib.frame.duckdb.scan.SplitReader;
import dev.coppice.lib.frame.duckdb.scan.SplitSql;
import dev.coppice.lib.storage.LocalFile;
import dev.coppice.testing.GcsServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What registering and reading fetch from a cloud. The rows must be those of the same files on disk. */
@Tag("slow")
class CloudReadingTest extends ReadingTestBase {
    private static final String WIDE =
            "SELECT i AS n, md5(i::VARCHAR) AS a, 'k' || i // 1000 AS k, md5((-i)::VARCHAR) AS b FROM range(400000) rows(i)";

    private final GcsServer server;
    private final String bucket;

    CloudReadingTest(@TempDir Path temp) throws IOException {
        GcsServer server = new GcsServer();
        super(temp, List.of(server.connection("lake")));
        this.server = server;
        bucket = server.newBucket();
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void registersParquetByOneRequestForEachFooter() throws IOException {
        writeParquet("y=1/a.parquet", WIDE);
        writeParquet("y=2/small", "SELECT 1 AS n");

        Snapshot cloud = registerInCloud();

        assertThat(server.faults.requests())
                .filteredOn(request -> request.bytes() > 0)
                .hasSize(2);
        assertThat(server.faults.bytesRead()).isLessThan(70_000);
        assertThat(types(cloud)).isEqualTo("n:integer a:string k:string b:string y:integer");
        assertThat(cloud.rows()).isEqualTo(400_001);
    }

    @Test
    void readsAStructOfWhichOnlySomeChunksWereFetched() throws IOException {
        writeParquet(
                "a.parquet",
                "SELECT md5(i::VARCHAR) AS a, {'n': i} AS s, md5((-i)::VARCHAR) AS b FROM range(100000) rows(i)");
        Snapshot cloud = registerInCloud();

        assertThat(stream(cloud, List.of("s.n"), 1).rows()).hasSize(100_000).endsWith("99999");
        assertThat(server.faults.bytesRead()).isLessThan(cloud.bytes() / 2);
    }

    @Test
    void readsArrow() throws IOException {
        write("a", Files.readAllBytes(Path.of("src/test/resources/arrow/batches.arrow")));
        write("b", Files.readAllBytes(Path.of("src/test/resources/arrow/dictionaries.arrows")));

        assertThat(read(registerInCloud(), List.of("c"), 5).rows())
                .containsExactly("b", "a", "c", "a", "b", "a", "c", "a", "z", "z");
    }

    @Test
    void registersAFooterThatIsLongerThanTheFirstRead() throws IOException {
        writeParquet("a.parquet", "SELECT i, i + 1 AS j, i + 2 AS k FROM range(2048 * 400) rows(i)", 2048);

        assertThat(registerInCloud().files().getFirst().rowGroups()).hasSize(400);
        assertThat(server.faults.requests())
                .filteredOn(request -> request.bytes() > 0)
                .hasSize(2);
    }

    @Test
    void eachWorkerFetchesItsOwnRowGroupsOfTheWantedColumns() throws IOException {
        writeParquet("a.parquet", WIDE, 100_000);
        Snapshot cloud = registerInCloud();
        Split second = splits(cloud, 2).getLast();

        server.faults.reset();
        new SplitReader(db).read(files(cloud), second, List.of("a"), (_, _) -> true);
        assertThat(server.faults.bytesRead()).isBetween(cloud.bytes() / 5, cloud.bytes() * 2 / 5);

        for (List<String> columns : List.of(List.of("k"), List.of("b", "n"), List.<String>of("a"))) {
            assertThat(read(cloud, columns, 2)).isEqualTo(stream(register(""), columns, 1));
        }
    }

    @Test
    void aFilterThatUsesBloomFiltersLosesNoRow() throws IOException {
        writeParquet("a.parquet", WIDE, 100_000);
        Snapshot cloud = registerInCloud();

        try (SplitSql sql = SplitSql.parquet(db, files(cloud), splits(cloud, 2).getFirst(), List.of("k"))) {
            assertThat(db.list("SELECT count(*) FROM " + sql.relation() + " WHERE c0 = 'k123'", row -> row.getInt(1)))
                    .containsExactly(1000);
        }
    }

    @Test
    void theNextFilesArriveWhileOneIsRead() throws IOException {
        Stream.of("a", "b", "c").forEach(name -> write(name + ".csv", "n\n1\n"));
        Snapshot cloud = registerInCloud();
        List<Split> splits = splits(cloud, 1);
        SplitFiles files = new SplitFiles(storage, cloud, splits, () -> {});
        server.faults.reset();

        try (LocalFile _ = files.open(splits.getFirst(), List.of("n"))) {
            await().until(() -> server.faults.bytesRead() == cloud.bytes());
        }

        splits.forEach(split -> files.open(split, List.of("n")).close());
        assertThat(server.faults.requests()).hasSize(3);
    }

    @Test
    void aSecondJobFetchesNothingAndStillNoticesAChange() throws IOException {
        write("a.csv", "n\n1\n");
        Snapshot cloud = registerInCloud();
        assertThat(rows(cloud)).containsExactly("1");
        server.faults.reset();

        assertThat(rows(cloud)).containsExactly("1");
        assertThat(server.faults.bytesRead()).isZero();

        server.put(bucket, "a.csv", "n\n2\n".getBytes(UTF_8));
        assertThatThrownBy(() -> rows(cloud))
                .hasMessage("Cannot read " + bucket
                        + "/a.csv: it has changed since the dataset was registered. Register the dataset again.");
    }

    @Test
    void registeringAndPreviewingReadOnlyTheHeadOfALargeTextFile() throws IOException {
        write("a.csv", "n,s\n" + ("1," + "x".repeat(997) + "\n").repeat(40_000));

        Snapshot cloud = registerInCloud();
        assertThat(server.faults.bytesRead()).isLessThan(cloud.bytes() / 2);
        assertThat(cloud.rows()).isBetween(39_000L, 41_000L);

        server.faults.reset();
        assertThat(head(cloud, 20).rows()).isEqualTo(20);
        assertThat(server.faults.bytesRead()).isLessThan(1 << 20);
    }

    @Test
    void aBadRowIsNamedByItsCloudUri() throws IOException {
        write("a.csv.gz", gzip("n,m\n1,2\n3\n"));

        assertThatThrownBy(() -> rows(registerInCloud()))
                .hasMessageStartingWith("Cannot read " + bucket + "/a.csv.gz: line 3: ");
    }

    @Test
    void aCancellationDoesNotWaitForTheStore() throws IOException {
        write("a.csv", "n\n1\n");
        Snapshot cloud = registerInCloud();
        Semaphore stuck = new Semaphore(0);
        server.faults.before(_ -> stuck.acquireUninterruptibly());
        SplitFiles files = new SplitFiles(storage, cloud, List.of(), () -> {
            if (stuck.hasQueuedThreads()) {
                throw new CoppiceException(ErrorCode.CANCELLED, "Cancelled.");
            }
        });

        assertThatThrownBy(() -> files.open(splits(cloud, 1).getFirst(), List.of()))
                .hasMessage("Cancelled.");
        stuck.release();
    }

    private Snapshot registerInCloud() throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.filter(Files::isRegularFile).toList()) {
                server.put(bucket, folder.relativize(path).toString(), Files.readAllBytes(path));
            }
        }
        return registerUri(bucket, "`connection`: `lake`");
    }
}
