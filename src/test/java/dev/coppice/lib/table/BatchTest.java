package dev.coppice.lib.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchTest {
    @Test
    void aSliceHoldsItsRowsOfEveryKindOfColumn() {
        Schema schema = new Schema(List.of(
                new Column("a", ColumnType.DOUBLE),
                new Column("b", ColumnType.INTEGER),
                new Column("c", ColumnType.STRING)));
        Batch batch = new Batch(
                schema,
                List.of(
                        new Values.Doubles(new double[] {1, 2, 3}),
                        new Values.Longs(new long[] {4, 5, 6}, new boolean[] {false, true, false}),
                        new Values.Strings(new String[] {"x", "y", "z"})),
                3);

        Batch slice = batch.slice(1, 2);

        assertThat(slice.rows()).isEqualTo(1);
        assertThat(IntStream.range(0, 3)
                        .mapToObj(i -> Cells.text(
                                slice.columns().get(i), schema.columns().get(i).type(), 0)))
                .containsExactly("2", null, "y");
    }
}
