package dev.coppice.service.catalog;

import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Location;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Model versions and their aliases. Each change is made inside a transaction of the caller's. */
@Singleton
public final class ModelCatalog {
    private final Database database;

    private final AliasHistory history;
    private final WebhookOutbox outbox;
    private final ChangeLog changes;
    private final LineageRecords lineage;

    ModelCatalog(
            Database database, AliasHistory history, WebhookOutbox outbox, ChangeLog changes, LineageRecords lineage) {
        this.changes = changes;
        this.lineage = lineage;
        this.outbox = outbox;
        this.database = database;
        this.history = history;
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
            boolean first = find(model).orElseThrow().versions().isEmpty();
            revise(model);
            long now = System.currentTimeMillis();
            handle.execute(
                    "INSERT INTO model_versions (model, version, bundle, created_at, used_until) VALUES (?, ?, ?, ?, 0)",
                    model,
                    number,
                    Json.write(bundle),
                    now);
            lineage.created(ArtifactId.model(model, number), Lineage.ArtifactOrigin.IMPORT, now);
            changes.record(Change.Action.VERSION_CREATED, model, Map.of("version", number));
            if (first) {
                setAlias(model, ModelEntry.DEFAULT_ALIAS, Route.to(number), AliasMove.Reason.FIRST);
            }
            return new ModelVersion(model, number, bundle, Instant.ofEpochMilli(now));
        });
    }

    /** Gives the alias's last move, which is no new one if it had this route already. */
    public AliasMove setAlias(String model, String alias, Route route, AliasMove.Reason reason) {
        return database.write(handle -> lastMove(model, alias)
                .filter(last -> last.route().equals(route))
                .orElseGet(() -> {
                    revise(model);
                    handle.execute(
                            "INSERT INTO aliases (model, alias, version) VALUES (?, ?, ?)"
                                    + " ON CONFLICT (model, alias) DO UPDATE SET version = excluded.version",
                            model,
                            alias,
                            route.version());
                    Optional<AliasMove> before = lastMove(model, alias);
                    history.append(model, alias, route, reason);
                    AliasMove move = lastMove(model, alias).orElseThrow();
                    outbox.record(EventData.AliasMoved.of(model, alias, before, move));
                    changes.record(
                            Change.Action.ALIAS_MOVED,
                            model,
                            Map.of("alias", alias, "move", move.id(), "to", route, "cause", reason.cause()));
                    return move;
                }));
    }

    private Optional<AliasMove> lastMove(String model, String alias) {
        return history.before(model, alias, Long.MAX_VALUE, 1).stream().findFirst();
    }

    public void deleteAlias(String model, String alias) {
        revise(model);
        database.change(handle -> {
            LogCatalog.checkAliasHasNone(handle, model, alias);
            handle.execute("DELETE FROM aliases WHERE model = ? AND alias = ?", model, alias);
            changes.record(Change.Action.ALIAS_DELETED, model, Map.of("alias", alias));
        });
    }

    /** Deletes a version, with any alias that points at it, unless an unfinished job uses it. */
    public void deleteVersion(String model, int version) {
        database.change(handle -> {
            PinnedByJob.refuseDelete(
                    model + "@" + version,
                    handle.select(
                            // The two databases share no function that searches JSON, and LIKE would take a name's _
                            // for a wildcard.
                            "SELECT id FROM jobs WHERE state IN ('queued', 'running')"
                                    + " AND ((model = ? AND model_version = ?) OR replace(models, ?, '') <> models)",
                            model,
                            version,
                            Json.write(model + "@" + version)));
            revise(model);
            handle.select("SELECT alias FROM aliases WHERE model = ? AND version = ?", model, version)
                    .mapTo(String.class)
                    .list()
                    .forEach(alias -> LogCatalog.checkAliasHasNone(handle, model, alias));
            handle.execute("DELETE FROM aliases WHERE model = ? AND version = ?", model, version);
            handle.execute("DELETE FROM model_versions WHERE model = ? AND version = ?", model, version);
            lineage.deleted(ArtifactId.model(model, version));
            changes.record(Change.Action.VERSION_DELETED, model, Map.of("version", version));
        });
    }

    private void revise(String model) {
        database.change(handle -> handle.execute("UPDATE models SET revision = revision + 1 WHERE name = ?", model));
    }

    /** The revision of every model, including those that have been deleted. */
    public Map<String, Long> revisions() {
        return database.read(handle -> handle.select("SELECT name, revision FROM models")
                .map((row, _) -> Map.entry(row.getString(1), row.getLong(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    /** One query, so that it sees one moment. */
    public Optional<ModelEntry> find(String model) {
        SortedMap<Integer, ModelVersion> versions = new TreeMap<>();
        SortedMap<String, AliasMove> aliases = new TreeMap<>();
        List<Long> revisions = database.read(handle -> handle.select(
                        "SELECT m.revision, v.version, v.bundle, v.created_at, a.alias, " + AliasHistory.COLUMNS
                                + " FROM models m LEFT JOIN model_versions v ON v.model = m.name"
                                + " LEFT JOIN aliases a ON a.model = v.model AND a.version = v.version"
                                + " LEFT JOIN alias_moves h ON h.id = (SELECT MAX(id) FROM alias_moves WHERE model = a.model AND alias = a.alias)"
                                + " WHERE m.name = ?",
                        model)
                .map((row, _) -> {
                    int number = row.getInt(2);
                    if (!row.wasNull()) {
                        versions.put(
                                number,
                                new ModelVersion(
                                        model,
                                        number,
                                        Json.read(row.getString(3), Location.class),
                                        Instant.ofEpochMilli(row.getLong(4))));
                        String alias = row.getString(5);
                        if (alias != null) {
                            aliases.put(alias, AliasHistory.move(row));
                        }
                    }
                    return row.getLong(1);
                })
                .list());
        return revisions.stream().findFirst().map(revision -> new ModelEntry(model, revision, versions, aliases));
    }
}
