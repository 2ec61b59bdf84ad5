package dev.coppice.driver.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.executor.tuning.TrialScore;
import dev.coppice.executor.tuning.TrialSegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SuccessiveHalvingTest {
    @Test
    void rungsShrinkTheFieldAndNeverBeginTooEarly() {
        assertThat(new SuccessiveHalving(20, 100, 3).rungs()).containsExactly(11, 33, 100);
        assertThat(new SuccessiveHalving(500, 100, 3).rungs()).containsExactly(11, 33, 100);
        assertThat(new SuccessiveHalving(4, 1000, 2).rungs()).containsExactly(500, 1000);
        assertThat(new SuccessiveHalving(3, 100, 3).rungs()).containsExactly(100);
        assertThat(new SuccessiveHalving(20, 29, 3).rungs()).containsExactly(29);
        assertThat(new SuccessiveHalving(20, 100, 1).rungs()).containsExactly(100);
    }

    @Test
    void aRungEndsBeforeItsBestGoOn() {
        SuccessiveHalving halving = new SuccessiveHalving(4, 40, 2);
        List<TrialSegment> first = beginAll(halving);
        assertThat(first).hasSize(4);
        double[] auc = {0.7, Double.NaN, 0.9, 0.8};
        for (TrialSegment segment : first) {
            assertThat(halving.begin()).isEmpty();
            halving.record(score(segment, "auc", auc[segment.trial()]));
        }

        assertThat(halving.progress()).isEqualTo(80.0 / 120);
        assertThat(beginAll(halving)).containsExactly(new TrialSegment(2, 1), new TrialSegment(3, 1));
        halving.record(score(new TrialSegment(2, 1), "auc", 0.6));
        assertThat(halving.ended()).isFalse();
        halving.record(score(new TrialSegment(3, 1), "auc", 0.65));

        assertThat(halving.ended()).isTrue();
        assertThat(halving.standings())
                .extracting(score -> score.segment().trial())
                .containsExactly(3, 2, 0, 1);
        assertThat(halving.standings()).extracting(TrialScore::seconds).containsExactly(2.0, 2.0, 1.0, 1.0);
    }

    @Test
    void legsOfAnEarlierAttemptAreNotHandedOut() {
        SuccessiveHalving halving = new SuccessiveHalving(3, 10, 3);
        halving.record(score(new TrialSegment(1, 0), "rmse", 1));
        assertThat(beginAll(halving)).extracting(TrialSegment::trial).containsExactly(0, 2);
    }

    private static List<TrialSegment> beginAll(SuccessiveHalving halving) {
        return Stream.generate(halving::begin)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
    }

    private static TrialScore score(TrialSegment segment, String metric, double value) {
        return new TrialScore(segment, 1, Map.of(metric, value), 1);
    }

    @Test
    void aTrialWaitsForThoseThatItLearnsFromAndAStopForThoseThatRun() {
        SuccessiveHalving halving = new SuccessiveHalving(20, 100, 1);
        List<TrialSegment> random = beginAll(halving);
        assertThat(random).hasSize(8);

        random.forEach(segment -> halving.record(score(segment, "rmse", 1)));
        List<TrialSegment> next = beginAll(halving);
        assertThat(next).extracting(TrialSegment::trial).containsExactly(8, 9, 10, 11);

        halving.stop();
        for (TrialSegment segment : next) {
            assertThat(halving.ended()).isFalse();
            halving.record(score(segment, "rmse", 1));
            assertThat(halving.begin()).isEmpty();
        }
        assertThat(halving.ended()).isTrue();
    }
}
