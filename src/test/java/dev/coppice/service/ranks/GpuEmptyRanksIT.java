package dev.coppice.service.ranks;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** GPU ranks that lack rows, and must still make every collective call. */
class GpuEmptyRanksIT extends GpuRanksTestBase {
    GpuEmptyRanksIT() {
        super(Pool.HOST, 2);
    }

    @ParameterizedTest
    @MethodSource("dev.coppice.service.ranks.RankRequest#all")
    void aRankWithNoRowsChangesNothing(RankRequest request) {
        ranks.agree(ranks.whole, request, 2);
    }

    /** The second rank reads parts 3 to 5. It has nothing to validate on, or nothing else. */
    @ParameterizedTest
    @ValueSource(strings = {"part = 0", "part >= 3"})
    void aRankMayLackOnePartOfTheRows(String heldOut) {
        String fields = """
                `label`: `high`, `weight`: `w`, `features`: [`x`, `colour`], `rounds`: 3, `validation`: {`where`: `%s`},
                `params`: {`max_depth`: 3, `eval_metric`: [`auc`, `logloss`]}""".formatted(heldOut);

        ranks.agree(ranks.spread, new RankRequest(heldOut, fields, 0.1), 2);
    }
}
