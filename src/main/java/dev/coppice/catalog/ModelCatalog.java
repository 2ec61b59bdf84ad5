package dev.coppice.catalog;

import dev.coppice.spec.Json;
import dev.coppice.storage.Location;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Model versions and their aliases. */
@Singleton
public final class ModelCatalog {
    private final Database database;

    ModelCatalog(Database database) {
        this.database = database;
    }

    /** Gives a stored bundle the model's next number. A model's only version takes the default alias. */
    public ModelVersion addVersion(String model, Location bundle) {
        return database.write(handle -> {
            int number = handle.select(
                            "INSERT INTO models (name, last_version) VALUES (?, 1) ON CONFLICT (name)"
                                    + " DO UPDATE SET last_version = models.last_version + 1 RETURNING last_version",
                            model)
                    .mapTo(int.class)
                    .one();
            boolean first = find(model).isEmpty();
            long now = System.currentTimeMillis();
            handle.execute(
                    "INSERT INTO model_versions (model, version, bundle, created_at) VALUES (?, ?, ?, ?)",
                    model,
                    number,
                    Json.write(bundle),
                    now);
            if (first) {
                setAlias(model, ModelEntry.DEFAULT_ALIAS, number);
            }
            return new ModelVersion(model, number, bundle, Instant.ofEpochMilli(now));
        });
    }

    public void setAlias(String model, String alias, int version) {
        database.change(handle -> handle.execute(
                "INSERT INTO aliases (model, alias, version) VALUES (?, ?, ?)"
                        + " ON CONFLICT (model, alias) DO UPDATE SET version = excluded.version",
                model,
                alias,
                version));
    }

    public void deleteAlias(String model, String alias) {
        database.change(handle -> handle.execute("DELETE FROM aliases WHERE model = ? AND alias = ?", model, alias));
    }

    /** Deletes a version, with any alias that points at it. */
    public void deleteVersion(String model, int version) {
        database.change(handle -> {
            handle.execute("DELETE FROM aliases WHERE model = ? AND version = ?", model, version);
            handle.execute("DELETE FROM model_versions WHERE model = ? AND version = ?", model, version);
        });
    }

    public List<String> names() {
        return database.read(handle -> handle.select("SELECT DISTINCT model FROM model_versions ORDER BY model")
                .mapTo(String.class)
                .list());
    }

    public Optional<ModelEntry> find(String model) {
        return database.read(handle -> {
            SortedMap<Integer, ModelVersion> versions = new TreeMap<>();
            handle.select("SELECT version, bundle, created_at FROM model_versions WHERE model = ?", model)
                    .map((row, context) -> new ModelVersion(
                            model,
                            row.getInt(1),
                            Json.read(row.getString(2), Location.class),
                            Instant.ofEpochMilli(row.getLong(3))))
                    .forEach(version -> versions.put(version.version(), version));
            SortedMap<String, Integer> aliases = new TreeMap<>();
            handle.select("SELECT alias, version FROM aliases WHERE model = ?", model)
                    .map((row, context) -> Map.entry(row.getString(1), row.getInt(2)))
                    .forEach(alias -> aliases.put(alias.getKey(), alias.getValue()));
            return versions.isEmpty() ? Optional.empty() : Optional.of(new ModelEntry(model, versions, aliases));
        });
    }
}
