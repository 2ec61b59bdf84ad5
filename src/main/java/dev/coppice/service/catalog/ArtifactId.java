package dev.coppice.service.catalog;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;

/**
 * Something that jobs read or make: a dataset's snapshot, or a version of a model or a pipeline.
 *
 * @param version a snapshot's id, which is negative if an earlier release did not keep it
 */
public record ArtifactId(Kind kind, String name, long version) {
    /** The texts are a stored format. */
    public enum Kind {
        DATASET,
        MODEL,
        PIPELINE;

        static Kind of(String text) {
            return valueOf(text.toUpperCase(Locale.ROOT));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static ArtifactId dataset(String name, long snapshot) {
        return new ArtifactId(Kind.DATASET, name, snapshot);
    }

    public static ArtifactId model(String name, long version) {
        return new ArtifactId(Kind.MODEL, name, version);
    }

    public static ArtifactId pipeline(String name, long version) {
        return new ArtifactId(Kind.PIPELINE, name, version);
    }

    static ArtifactId of(ResultSet row) throws SQLException {
        return new ArtifactId(Kind.of(row.getString("kind")), row.getString("name"), row.getLong("version"));
    }

    /** As in {@code fare@3}. */
    public String reference() {
        return name + "@" + version;
    }

    @Override
    public String toString() {
        return kind + "/" + reference();
    }
}
