package dev.coppice.service.catalog;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.model.Provenance;
import dev.coppice.service.catalog.Lineage.Artifact;
import dev.coppice.service.catalog.Lineage.ArtifactOrigin;
import dev.coppice.service.catalog.Lineage.ArtifactState;
import dev.coppice.service.catalog.Lineage.LineageInput;
import dev.coppice.service.catalog.Lineage.LineageJob;
import jakarta.inject.Singleton;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jdbi.v3.core.Handle;

/** Walks the lineage, breadth first: from artifacts to jobs, and from those to more artifacts. */
@Singleton
public final class LineageGraph {
    /** Upstream is what something was made of, and downstream what was made of it. */
    public enum Direction {
        UPSTREAM,
        DOWNSTREAM
    }

    /** How far to go: {@code depth} jobs in each direction, and {@code limit} jobs in all. */
    public record Reach(List<Direction> directions, int depth, int limit) {}

    private record Links(LineageJob job, List<ArtifactId> inputs, List<ArtifactId> outputs) {
        List<ArtifactId> toward(Direction direction) {
            return direction == Direction.UPSTREAM ? inputs : outputs;
        }
    }

    private static final String ONE = " WHERE kind = ? AND name = ? AND version = ?";

    private final Database database;

    LineageGraph(Database database) {
        this.database = database;
    }

    /** Of one artifact, which may have been deleted. */
    public Lineage of(ArtifactId artifact, Reach reach) {
        return database.read(handle -> {
            if (find(handle, artifact).isEmpty()) {
                throw unknown("%s '%s'".formatted(artifact.kind(), artifact.reference()));
            }
            return new Walk(handle, reach).from(List.of(artifact));
        });
    }

    /** Of all the snapshots that a dataset has had, the newest first. */
    public Lineage ofDataset(String name, Reach reach) {
        return database.read(handle -> {
            List<ArtifactId> snapshots = handle.select(
                            "SELECT kind, name, version FROM lineage_artifacts WHERE kind = 'dataset' AND name = ?"
                                    + " ORDER BY CASE WHEN version > 0 THEN 0 ELSE 1 END, abs(version) DESC LIMIT ?",
                            name,
                            reach.limit() + 1)
                    .map((row, _) -> ArtifactId.of(row))
                    .list();
            if (snapshots.isEmpty()) {
                throw unknown("dataset '" + name + "'");
            }
            Walk walk = new Walk(handle, reach);
            walk.truncated = snapshots.size() > reach.limit();
            return walk.from(snapshots.stream().limit(reach.limit()).toList());
        });
    }

    /** Of a job that has succeeded. It is the first of the jobs, and has no part in the depth. */
    public Lineage ofJob(long id, Reach reach) {
        return database.read(handle -> {
            Walk walk = new Walk(handle, reach);
            Links job =
                    walk.visit(id).orElseThrow(() -> unknown("job " + id + ". Only a job that has succeeded has one"));
            reach.directions().forEach(direction -> walk.follow(job.toward(direction), direction));
            return walk.result(List.of());
        });
    }

    private static CoppiceException unknown(String subject) {
        return new CoppiceException(ErrorCode.NOT_FOUND, "No lineage of the " + subject + ".");
    }

    private static final class Walk {
        private final Handle handle;
        private final Reach reach;
        private final Map<Long, Links> jobs = new LinkedHashMap<>();
        private boolean truncated;

        Walk(Handle handle, Reach reach) {
            this.handle = handle;
            this.reach = reach;
        }

        Lineage from(List<ArtifactId> roots) {
            reach.directions().forEach(direction -> follow(roots, direction));
            return result(roots);
        }

        void follow(List<ArtifactId> start, Direction direction) {
            Set<Long> seen = new HashSet<>();
            List<ArtifactId> frontier = start;
            for (int depth = 0; !frontier.isEmpty(); depth++) {
                SortedSet<Long> next = new TreeSet<>(Comparator.reverseOrder());
                frontier.forEach(artifact -> next.addAll(neighbours(artifact, direction)));
                next.removeAll(seen);
                seen.addAll(next);
                Set<ArtifactId> reached = new LinkedHashSet<>();
                for (long job : next) {
                    if (!jobs.containsKey(job) && (depth >= reach.depth() || jobs.size() >= reach.limit())) {
                        truncated = true;
                        return;
                    }
                    visit(job).ifPresent(links -> reached.addAll(links.toward(direction)));
                }
                frontier = List.copyOf(reached);
            }
        }

        private List<Long> neighbours(ArtifactId id, Direction direction) {
            String table = direction == Direction.UPSTREAM ? "lineage_artifacts" : "lineage_inputs";
            return handle.select(
                            "SELECT job_id FROM " + table + ONE
                                    + " AND job_id IS NOT NULL ORDER BY job_id DESC LIMIT ?",
                            id.kind().toString(),
                            id.name(),
                            id.version(),
                            reach.limit() + 1)
                    .mapTo(long.class)
                    .list();
        }

        Optional<Links> visit(long job) {
            if (!jobs.containsKey(job)) {
                links(handle, job).ifPresent(links -> jobs.put(job, links));
            }
            return Optional.ofNullable(jobs.get(job));
        }

        Lineage result(List<ArtifactId> roots) {
            Set<ArtifactId> artifacts = new LinkedHashSet<>(roots);
            for (Links links : jobs.values()) {
                artifacts.addAll(links.inputs());
                artifacts.addAll(links.outputs());
            }
            return new Lineage(
                    roots.stream().map(ArtifactId::toString).toList(),
                    jobs.values().stream().map(Links::job).toList(),
                    artifacts.stream().flatMap(id -> find(handle, id).stream()).toList(),
                    truncated);
        }
    }

    private static Optional<Links> links(Handle handle, long job) {
        List<Map.Entry<ArtifactId, String>> inputs = handle.select(
                        "SELECT * FROM lineage_inputs WHERE job_id = ? ORDER BY kind, role, name, version", job)
                .map((row, _) -> Map.entry(ArtifactId.of(row), row.getString("role")))
                .list();
        List<ArtifactId> outputs = handle.select(
                        "SELECT kind, name, version FROM lineage_artifacts WHERE job_id = ? ORDER BY kind, name", job)
                .map((row, _) -> ArtifactId.of(row))
                .list();
        return handle.select(
                        "SELECT l.*, j.id AS kept FROM lineage_jobs l LEFT JOIN jobs j ON j.id = l.id WHERE l.id = ?",
                        job)
                .map((row, _) -> new Links(
                        new LineageJob(
                                Long.toString(job),
                                row.getString("type"),
                                row.getString("caller"),
                                NullableColumns.number(row, "kept") == null,
                                NullableColumns.instant(row, "created_at"),
                                NullableColumns.instant(row, "finished_at"),
                                inputs.stream()
                                        .map(input ->
                                                new LineageInput(input.getKey().toString(), input.getValue()))
                                        .toList(),
                                outputs.stream().map(ArtifactId::toString).toList()),
                        inputs.stream().map(Map.Entry::getKey).toList(),
                        outputs))
                .findOne();
    }

    private static Optional<Artifact> find(Handle handle, ArtifactId id) {
        return handle.select("SELECT * FROM lineage_artifacts" + ONE, id.kind().toString(), id.name(), id.version())
                .map((row, _) -> artifact(id, row))
                .findOne();
    }

    private static Artifact artifact(ArtifactId id, ResultSet row) throws SQLException {
        String origin = row.getString("origin");
        String files = row.getString("files");
        return new Artifact(
                id.toString(),
                id.kind().toString(),
                id.name(),
                id.version() < 0 ? null : id.version(),
                ArtifactState.valueOf(row.getString("state")),
                origin == null ? null : ArtifactOrigin.valueOf(origin),
                row.getString("job_id"),
                row.getString("caller"),
                NullableColumns.instant(row, "created_at"),
                NullableColumns.instant(row, "ended_at"),
                row.getString("format"),
                NullableColumns.number(row, "row_count"),
                files == null ? null : Json.read(files, Provenance.Data.class));
    }
}
