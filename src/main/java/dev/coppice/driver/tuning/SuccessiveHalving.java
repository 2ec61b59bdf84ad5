package dev.coppice.driver.tuning;

import static java.util.Objects.requireNonNull;

import dev.coppice.executor.tuning.TrialScore;
import dev.coppice.executor.tuning.TrialSegment;
import dev.coppice.lib.search.TrialSampler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Successive halving: every trial trains for a few rounds, and at each rung the best part of them goes on. A rung ends
 * before the next begins, so who wins depends on neither the number of workers nor their speed. It is not thread-safe.
 */
final class SuccessiveHalving {
    /** The shortest rung. Fewer rounds say more about a trial's learning rate than about where it will end. */
    private static final int LEAST_ROUNDS = 10;

    private final List<Integer> rungs = new ArrayList<>();
    private final List<Integer> widths = new ArrayList<>();
    private final Map<TrialSegment, TrialScore> scores = new HashMap<>();
    private final Set<TrialSegment> begun = new HashSet<>();
    private boolean stopped;

    SuccessiveHalving(int trials, int rounds, int reduction) {
        rungs.add(rounds);
        widths.add(trials);
        while (reduction > 1 && widths.getLast() > reduction && rungs.getFirst() / reduction >= LEAST_ROUNDS) {
            rungs.addFirst(rungs.getFirst() / reduction);
            widths.add(Math.ceilDiv(widths.getLast(), reduction));
        }
    }

    /** The rounds at each rung. */
    List<Integer> rungs() {
        return List.copyOf(rungs);
    }

    void record(TrialScore score) {
        begun.add(score.segment());
        scores.put(score.segment(), score);
    }

    /** Hands out a segment, unless all that can begin now have begun. */
    Optional<TrialSegment> begin() {
        if (stopped) {
            return Optional.empty();
        }
        List<Integer> trials = IntStream.range(0, widths.getFirst()).boxed().toList();
        for (int rung = 0; rung < rungs.size(); rung++) {
            for (int trial : trials) {
                if (rung == 0 && !begun.contains(new TrialSegment(trial, 0)) && !canBeDrawn(trial)) {
                    return Optional.empty();
                }
                if (begun.add(new TrialSegment(trial, rung))) {
                    return Optional.of(new TrialSegment(trial, rung));
                }
            }
            List<TrialScore> ranked = ranked(rung);
            if (ranked.size() < trials.size() || rung == rungs.size() - 1) {
                break;
            }
            trials = ranked.stream()
                    .limit(widths.get(rung + 1))
                    .map(score -> score.segment().trial())
                    .toList();
        }
        return Optional.empty();
    }

    private boolean canBeDrawn(int trial) {
        return IntStream.range(0, TrialSampler.learnsFrom(trial))
                .allMatch(earlier -> scores.containsKey(new TrialSegment(earlier, 0)));
    }

    /** A trial's loss at the first rung, which it must have reached. */
    double firstLoss(int trial) {
        return requireNonNull(scores.get(new TrialSegment(trial, 0))).loss();
    }

    /** Hands out nothing more, unless nothing has begun. */
    void stop() {
        stopped = !begun.isEmpty();
    }

    boolean ended() {
        return stopped
                ? scores.size() == begun.size()
                : ranked(rungs.size() - 1).size() == widths.getLast();
    }

    /** The share of all rounds that have been trained. */
    double progress() {
        double all = IntStream.range(0, rungs.size())
                .mapToDouble(rung -> (double) widths.get(rung) * length(rung))
                .sum();
        return scores.keySet().stream()
                        .mapToDouble(segment -> length(segment.rung()))
                        .sum()
                / all;
    }

    int segments() {
        return scores.size();
    }

    private int length(int rung) {
        return rungs.get(rung) - (rung == 0 ? 0 : rungs.get(rung - 1));
    }

    /** Each trial's latest score, with the seconds of all its segments: those that got furthest first, and among them the best. */
    List<TrialScore> standings() {
        Map<Integer, TrialScore> byTrial = new LinkedHashMap<>();
        for (int rung = rungs.size() - 1; rung >= 0; rung--) {
            ranked(rung)
                    .forEach(score -> byTrial.merge(
                            score.segment().trial(),
                            score,
                            (later, earlier) -> new TrialScore(
                                    later.segment(),
                                    later.rounds(),
                                    later.metrics(),
                                    later.seconds() + earlier.seconds())));
        }
        return List.copyOf(byTrial.values());
    }

    private List<TrialScore> ranked(int rung) {
        return scores.values().stream()
                .filter(score -> score.segment().rung() == rung)
                .sorted(Comparator.comparingDouble(TrialScore::loss)
                        .thenComparingInt(score -> score.segment().trial()))
                .toList();
    }
}
