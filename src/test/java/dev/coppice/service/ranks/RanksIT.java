package dev.coppice.service.ranks;

import dev.coppice.testing.TestService;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each {@link RankRequest} on two CPU workers. */
class RanksIT {
    private static final Ranks RANKS = new Ranks(TestService.shared(), "cpu");

    @ParameterizedTest
    @MethodSource("dev.coppice.service.ranks.RankRequest#all")
    void twoRanksTrainWhatOneDoes(RankRequest request) {
        RANKS.agree(RANKS.spread, request, 2);
    }

    @ParameterizedTest
    @MethodSource("dev.coppice.service.ranks.RankRequest#all")
    @Tag("long")
    void aRankWithNoRowsChangesNothing(RankRequest request) {
        RANKS.agree(RANKS.whole, request, 2);
    }
}
