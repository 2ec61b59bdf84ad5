package dev.coppice.service.serving;

import dev.coppice.service.catalog.AliasMove;
import dev.coppice.service.catalog.ModelEntry;
import dev.coppice.service.catalog.ModelVersion;
import dev.coppice.service.catalog.Route;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One move of an alias at work: it deals requests to its versions, and counts them. Thread-safe. */
final class Rollout {
    private static final long RELOAD_NANOS = Duration.ofMinutes(1).toNanos();

    private final String reference;
    private final long move;
    private final VersionStats main;
    private final @Nullable VersionStats second;
    private final double canaryShare;
    private final long salt;
    private final AtomicLong nextReload = new AtomicLong(System.nanoTime());
    private volatile @Nullable Boolean sameFeatures;

    Rollout(ModelEntry entry, String alias, AliasMove last, ModelMeters meters) {
        reference = entry.name() + "@" + alias;
        move = last.id();
        Route route = last.route();
        List<ModelVersion> versions = entry.versionsOf(route);
        Route.Canary canary = route.canary();
        main = new VersionStats(versions.getFirst(), Role.MAIN, meters);
        second = versions.size() == 1
                ? null
                : new VersionStats(versions.getLast(), canary != null ? Role.CANARY : Role.SHADOW, meters);
        canaryShare = canary == null ? 0 : canary.percent() / 100;
        salt = 31L * entry.name().hashCode() + versions.getLast().version();
    }

    /** A rollout for requests that name their version. */
    Rollout(ModelVersion version, ModelMeters meters) {
        reference = version.model() + "@" + version.version();
        move = 0;
        main = new VersionStats(version, Role.DIRECT, meters);
        second = null;
        canaryShare = 0;
        salt = 0;
    }

    /** As in {@code fare@default}. */
    String reference() {
        return reference;
    }

    long move() {
        return move;
    }

    VersionStats main() {
        return main;
    }

    @Nullable
    VersionStats shadow() {
        return second != null && second.role() == Role.SHADOW ? second : null;
    }

    List<VersionStats> allStats() {
        return second == null ? List.of(main) : List.of(main, second);
    }

    /** The stats of the version that answers a request: by its key if it has one, and else by chance. */
    VersionStats choose(@Nullable String key) {
        if (second == null || canaryShare == 0) {
            return main;
        }
        double place = key == null ? ThreadLocalRandom.current().nextDouble() : place(key, salt);
        return place < canaryShare ? second : main;
    }

    /**
     * A key's place from 0 to 1, the same in every process. The percentage has no part in it, so a canary that grows
     * keeps its keys; the canary's number has, so each new one tries other callers first.
     */
    static double place(String key, long salt) {
        long hash = mix(salt);
        for (int i = 0; i < key.length(); i++) {
            hash = mix(hash + key.charAt(i));
        }
        return (hash >>> 11) * 0x1p-53;
    }

    /** SplitMix64's finalizer. */
    private static long mix(long x) {
        long y = (x ^ (x >>> 30)) * 0xbf58_476d_1ce4_e5b9L;
        y = (y ^ (y >>> 27)) * 0x94d0_49bb_1331_11ebL;
        return y ^ (y >>> 31);
    }

    /** Caches {@link Compatibility#sameFeatures} of its two versions. */
    boolean sameFeatures(ServedVersion first, ServedVersion other) {
        Boolean known = sameFeatures;
        if (known == null) {
            known = Compatibility.sameFeatures(first.model(), other.model());
            sameFeatures = known;
        }
        return known;
    }

    /** True once a minute, so that a shadow with no room to stay loaded does not keep pushing other models out. */
    boolean mayReloadShadow() {
        long due = nextReload.get();
        long now = System.nanoTime();
        return now - due >= 0 && nextReload.compareAndSet(due, now + RELOAD_NANOS);
    }
}
