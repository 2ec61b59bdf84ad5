package dev.coppice.service.ranks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each {@link RankRequest} on two and on three GPU ranks of a standalone pool. */
class GpuRanksIT extends GpuRanksTestBase {
    GpuRanksIT() {
        super(Pool.STANDALONE, 3);
    }

    @ParameterizedTest
    @MethodSource("dev.coppice.service.ranks.RankRequest#all")
    void twoAndThreeRanksTrainWhatOneDoes(RankRequest request) {
        ranks.agree(ranks.spread, request, 2);
        ranks.agree(ranks.spread, request, 3);
    }

    /** The manual's estimate of scaling rests on this. */
    @Test
    void aTreeSendsOneHistogramForEachPairOfLeavesThroughNccl() throws IOException {
        gpus.takeAllReduces();
        ranks.train(ranks.spread, "`features`: [`x`, `colour`, `shop`], `rounds`: 2, `params`: {`max_depth`: 3}", 2);

        long histogram = 16 * (40 + 3 + 10);
        Map<String, List<Long>> sent = gpus.takeAllReduces();
        assertThat(sent).hasSize(2);
        assertThat(sent.values())
                .allSatisfy(messages -> assertThat(messages)
                        .filteredOn(bytes -> bytes > 100)
                        .containsExactly(histogram, histogram, 2 * histogram, histogram, histogram, 2 * histogram));
    }
}
