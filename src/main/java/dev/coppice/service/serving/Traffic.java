package dev.coppice.service.serving;

import dev.coppice.lib.json.Json;
import dev.coppice.service.catalog.AliasHistory;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.ModelVersion;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The rollouts at work on this replica, and what the versions of each move have answered on all of them. */
@Singleton
public final class Traffic {
    /** What the versions of one move did, by their numbers. This is a stored format. */
    record Usages(Map<Integer, UsageCounts> versions) {
        static final Usages NONE = new Usages(Map.of());

        Usages plus(Usages later) {
            Map<Integer, UsageCounts> sum = new HashMap<>(versions);
            later.versions.forEach((version, usage) -> sum.merge(version, usage, UsageCounts::plus));
            return new Usages(sum);
        }
    }

    private final ModelDirectory directory;
    private final AliasHistory history;
    private final Map<Long, Rollout> byMove = new ConcurrentHashMap<>();
    private final Map<ModelVersion, Rollout> direct = new ConcurrentHashMap<>();

    /** The counts that have yet to reach the catalog, by move. They are kept through an outage of the database. */
    private final Map<Long, Usages> unsaved = new HashMap<>();

    Traffic(ModelDirectory directory, AliasHistory history) {
        this.directory = directory;
        this.history = history;
    }

    Rollout rollout(ModelEntry entry, String selector) {
        AliasMove move = entry.aliases().get(selector);
        if (move == null) {
            return direct.computeIfAbsent(
                    entry.resolve(selector), version -> new Rollout(version, directory.meters(entry.name())));
        }
        Rollout known = byMove.get(move.id());
        return known != null
                ? known
                : byMove.computeIfAbsent(
                        move.id(), _ -> new Rollout(entry, selector, move, directory.meters(entry.name())));
    }

    /** By version, in the route's order: all that this replica has counted, and what the others have saved. */
    public synchronized List<UsageCounts> since(AliasMove move) {
        collect(move.id());
        Usages all = read(history.traffic(move.id())).plus(unsaved.getOrDefault(move.id(), Usages.NONE));
        return move.route().versions().stream()
                .map(version -> all.versions().getOrDefault(version, UsageCounts.NONE))
                .toList();
    }

    /** Whether a caller has sent features as a tensor since this move. */
    public boolean hasTensors(AliasMove move) {
        return since(move).stream().anyMatch(usage -> usage.tensors() > 0);
    }

    /** Adds this replica's counts to the catalog's, and forgets the rollouts that have ended. */
    public synchronized void save() {
        Set<Long> present = directory.list().stream()
                .flatMap(entry -> entry.aliases().values().stream())
                .map(AliasMove::id)
                .collect(Collectors.toSet());
        byMove.keySet().forEach(this::collect);
        // One that was still counting gets another turn, for the requests that are under way.
        byMove.keySet().removeIf(move -> !present.contains(move) && !unsaved.containsKey(move));
        direct.keySet().removeIf(version -> !directory.has(version));
        for (long move : List.copyOf(unsaved.keySet())) {
            Usages more = unsaved.getOrDefault(move, Usages.NONE);
            history.reviseTraffic(move, stored -> Json.write(read(stored).plus(more)));
            unsaved.remove(move);
        }
    }

    private void collect(long move) {
        Rollout rollout = byMove.get(move);
        for (VersionStats stats : rollout == null ? List.<VersionStats>of() : rollout.allStats()) {
            UsageCounts usage = stats.take();
            if (!usage.equals(UsageCounts.NONE)) {
                unsaved.merge(move, new Usages(Map.of(stats.version().version(), usage)), Usages::plus);
            }
        }
    }

    private static Usages read(Optional<String> stored) {
        return stored.map(json -> Json.read(json, Usages.class)).orElse(Usages.NONE);
    }
}
