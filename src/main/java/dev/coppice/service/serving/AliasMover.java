package dev.coppice.service.serving;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Futures;
import dev.coppice.lib.error.Names;
import dev.coppice.lib.model.Model;
import dev.coppice.service.catalog.AliasHistory;
import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.ModelCatalog;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.catalog.Route;
import jakarta.inject.Singleton;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves aliases on request. Every version of a route is warm before the move is committed. */
@Singleton
public final class AliasMover {
    /** Where an alias points after a move, and what its caller should know. */
    public record Moved(AliasMove move, List<String> warnings) {}

    private final ModelCatalog catalog;
    private final AliasHistory history;
    private final ModelDirectory directory;
    private final ModelPublisher publisher;
    private final ModelCache cache;
    private final Traffic traffic;

    AliasMover(
            ModelCatalog catalog,
            AliasHistory history,
            ModelDirectory directory,
            ModelPublisher publisher,
            ModelCache cache,
            Traffic traffic) {
        this.traffic = traffic;
        this.catalog = catalog;
        this.history = history;
        this.directory = directory;
        this.publisher = publisher;
        this.cache = cache;
    }

    public Moved move(String model, String alias, Route route, VersionChanges.Allowed allowed) {
        Names.checkedAlias(alias);
        directory.refresh(model);
        AliasMove present = directory.entry(model).aliases().get(alias);
        if (present != null && present.route().version() != route.version()) {
            checkReplaces(directory.entry(model), alias, present, route, allowed);
        }
        List<ServedVersion> versions = warm(model, route);
        List<String> warnings = List.of();
        if (versions.size() > 1) {
            checkRoom(versions);
            warnings = Compatibility.check(versions.getFirst(), versions.getLast(), route, allowed);
        }
        return new Moved(
                publisher.change(model, () -> commit(model, alias, route, AliasMove.Reason.REQUEST)), warnings);
    }

    private void checkReplaces(
            ModelEntry entry, String alias, AliasMove present, Route route, VersionChanges.Allowed allowed) {
        Model next = directory.read(entry.versionsOf(route).getFirst()).model();
        Model before;
        try {
            before = directory.read(entry.resolve(alias)).model();
        } catch (CoppiceException e) {
            if (e.code().status() == ErrorCode.INVALID_MODEL.status()) {
                return; // A version that cannot be read has no callers to surprise.
            }
            throw e;
        }
        VersionChanges.between(before, next, traffic.hasTensors(present))
                .refusal(allowed, present.route().version(), "")
                .ifPresent(reason -> {
                    throw new CoppiceException(
                            ErrorCode.CONFLICT,
                            "Cannot move '%s' to version %d. %s".formatted(alias, route.version(), reason));
                });
    }

    /**
     * Returns an alias to the version that it had before, without a canary or a shadow.
     *
     * @param from the move that the caller means to undo, if it has named one
     */
    public AliasMove rollBack(String model, String alias, @Nullable Long from) {
        directory.refresh(model);
        AliasMove last = directory.entry(model).move(alias);
        if (from == null && last.reason().restores() != null) {
            throw cannotRollBack(
                    alias,
                    "its last move was a rollback, to version %d. To go back further, add ?from=%d"
                            .formatted(last.route().version(), last.id()));
        }
        long undone = requireNonNullElse(from, last.id());
        AliasMove target = history.rollbackTarget(model, alias, unmoved(model, alias, undone))
                .orElseThrow(() -> cannotRollBack(alias, "it has had no version before this one"));
        Route route = Route.to(target.route().version());
        if (!directory.entry(model).versions().containsKey(route.version())) {
            throw cannotRollBack(
                    alias, "its earlier version, " + route.version() + ", has been deleted. Point it at another");
        }
        warm(model, route);
        return publisher.change(model, () -> {
            unmoved(model, alias, undone);
            return commit(model, alias, route, AliasMove.Reason.rollbackTo(target));
        });
    }

    /**
     * Ends the canary of a move in favour of one of its two versions, as its rule has found. False if the alias has moved
     * since, as it has for every replica but the first.
     */
    public boolean endCanary(String model, String alias, AliasMove move, int winner, String finding) {
        Route route = Route.to(winner);
        // A rollback restores the canary's own move without it, so that the next one goes further back.
        Long restores = winner == move.route().version() ? move.id() : null;
        warm(model, route);
        return publisher.change(model, () -> {
            boolean unmoved = move.equals(directory.entry(model).aliases().get(alias));
            if (unmoved) {
                commit(model, alias, route, new AliasMove.Reason(AliasMove.Cause.RULE, null, restores, finding));
            }
            return unmoved;
        });
    }

    /** Whether callers have sent tensors since this move that would mean something else to its second version. */
    public boolean wouldMisreadTensors(String model, AliasMove move) {
        if (!traffic.hasTensors(move)) {
            return false;
        }
        List<ModelVersion> versions = directory.entry(model).versionsOf(move.route());
        return !Compatibility.sameFeatures(
                directory.read(versions.getFirst()).model(),
                directory.read(versions.getLast()).model());
    }

    public void delete(String model, String alias) {
        publisher.change(model, () -> {
            AliasMove last = directory.entry(model).move(alias);
            catalog.deleteAlias(model, alias);
            return last;
        });
    }

    private AliasMove unmoved(String model, String alias, long expected) {
        AliasMove present = directory.entry(model).move(alias);
        if (present.id() != expected) {
            throw cannotRollBack(
                    alias, "its last move is %d, not %d. Look at its history first".formatted(present.id(), expected));
        }
        return present;
    }

    private List<ServedVersion> warm(String model, Route route) {
        return directory.entry(model).versionsOf(route).stream()
                .map(version -> Futures.await(directory.serve(version)))
                .toList();
    }

    /** Versions that do not fit together would push each other out with every request. */
    private void checkRoom(List<ServedVersion> versions) {
        long needed =
                versions.stream().mapToLong(served -> served.loaded().bytes()).sum();
        if (needed > cache.budget()) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "Cannot keep both versions loaded: they need %d bytes, and COPPICE_SERVING_MODEL_MEMORY allows %d."
                            .formatted(needed, cache.budget()));
        }
    }

    private AliasMove commit(String model, String alias, Route route, AliasMove.Reason reason) {
        // A version may have been deleted while it loaded.
        var _ = directory.entry(model).versionsOf(route);
        return catalog.setAlias(model, alias, route, reason);
    }

    private static CoppiceException cannotRollBack(String alias, String reason) {
        return new CoppiceException(ErrorCode.CONFLICT, "Cannot roll back '" + alias + "': " + reason + ".");
    }
}
