package dev.coppice.lib.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.Matrix;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputStageTest {
    private static final Classes FRAUD = new Classes(ColumnType.STRING, List.of("fraud", "ok"), "fraud", 0.8);

    private static OutputStage stage(Link.Kind link, Classes classes) {
        return OutputStage.of(new Link(link, 1), classes);
    }

    @Test
    void marginsBecomeValuesRowByRow() {
        assertThat(stage(Link.Kind.SOFTMAX, null).values(new float[] {3, 3, 0, -1000}, 2))
                .containsExactly(0.5f, 0.5f, 1f, 0f);
        assertThat(stage(Link.Kind.ARGMAX, null).values(new float[] {1, 3, 0, -1}, 2))
                .containsExactly(1f, 0f);
    }

    @Test
    void aMarginIsLabelledByItsProbability() {
        Matrix scored = Matrix.of(new float[] {0.9f, 2}, 2, 1);
        OutputStage boosted = stage(Link.Kind.SIGMOID, FRAUD);

        assertThat(boosted.label(scored, 0, Output.VALUE)).isEqualTo("fraud");
        assertThat(boosted.label(scored, 0, Output.MARGIN)).isEqualTo("ok");
        assertThat(boosted.label(scored, 1, Output.MARGIN)).isEqualTo("fraud");
    }

    @Test
    void aRandomForestsMarginIsItsProbabilityAlready() {
        assertThat(stage(Link.Kind.IDENTITY, FRAUD).label(Matrix.of(new float[] {0.9f}, 1, 1), 0, Output.MARGIN))
                .isEqualTo("fraud");
    }
}
