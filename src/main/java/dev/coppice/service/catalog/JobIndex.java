package dev.coppice.service.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** The terms by which jobs are found, such as {@code type:train}, {@code model:fare@3} and {@code tag:team=risk}. */
@Singleton
final class JobIndex {
    /** PostgreSQL indexes no long text, and a tag has no limit. */
    private static final int MAX_LENGTH = 400;

    /** Sorts after every job that has ended. */
    private static final String NOT_YET = "999999999999999";

    static final Map<String, String> SORTS = Map.of(
            "finishedAt",
            "coalesce(finished_at, " + NOT_YET + ")",
            "duration",
            "coalesce(finished_at - started_at, 0)");

    private final Database database;

    JobIndex(Database database) {
        this.database = database;
    }

    void add(long job, RequestNames request, @Nullable String caller) {
        List<String> terms = new ArrayList<>(List.of("type:" + request.type()));
        if (caller != null) {
            terms.add("caller:" + caller);
        }
        request.datasets().forEach(name -> terms.add("dataset:" + name));
        request.models().forEach(name -> terms.add("model:" + name));
        request.pipelines().forEach(name -> terms.add("pipeline:" + name));
        request.tags().forEach((name, value) -> terms.addAll(List.of("tag:" + name, "tag:" + name + "=" + value)));
        add(job, terms);
    }

    /** Notes something that a job has pinned or made. */
    void add(long job, ArtifactId used) {
        add(job, List.of(used.kind() + ":" + used.name(), used.kind() + ":" + used.reference()));
    }

    private void add(long job, List<String> terms) {
        database.change(handle -> {
            PreparedBatch batch = handle.prepareBatch(
                    "INSERT INTO job_terms (job_id, term, words) VALUES (?, ?, ?) ON CONFLICT DO NOTHING");
            terms.forEach(term -> batch.add(job, stored(term), words(term)));
            batch.execute();
        });
    }

    private static String stored(String term) {
        return term.length() <= MAX_LENGTH && term.indexOf('\0') < 0
                ? term
                : UUID.nameUUIDFromBytes(term.getBytes(UTF_8)).toString();
    }

    /** A snapshot's id is no word to search for. */
    private static String words(String term) {
        String value = term.substring(term.indexOf(':') + 1);
        return (term.startsWith("dataset:") ? value.split("@", 2)[0] : value)
                .toLowerCase(Locale.ROOT)
                .replace('\0', ' ');
    }

    static SqlList matching(JobFilter filter, ListQuery query) {
        SqlList list =
                SqlList.byNumber("jobs", "id", query).during("created_at").whereIn("state", filter.states());
        having(list, "type:", filter.types());
        having(list, "model:", filter.model());
        having(list, "dataset:", filter.dataset());
        having(list, "pipeline:", filter.pipeline());
        having(list, "caller:", filter.caller());
        filter.tags().forEach(tag -> having(list, "tag:", List.of(tag)));
        for (String word : query.words()) {
            list.where(
                    "(id = ? OR id IN (SELECT job_id FROM job_terms WHERE words LIKE ? ESCAPE '!'))",
                    word.matches("\\d{1,18}") ? Long.parseLong(word) : 0,
                    SqlList.containing(word));
        }
        return list;
    }

    private static void having(SqlList list, String prefix, @Nullable String value) {
        having(list, prefix, value == null ? List.of() : List.of(value));
    }

    private static void having(SqlList list, String prefix, List<String> anyOf) {
        if (!anyOf.isEmpty()) {
            list.where(
                    "id IN (SELECT job_id FROM job_terms WHERE term" + SqlList.in(anyOf.size()) + ")",
                    anyOf.stream().map(value -> stored(prefix + value)).toArray());
        }
    }
}
