package dev.coppice.lib.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.pipeline.Feature;
import dev.coppice.lib.pipeline.Tables;
import dev.coppice.lib.table.ColumnType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportedCategoriesTest {
    @ParameterizedTest
    @CsvSource({
        "10115 02134, 02134, 1",
        "7 007, 007, 1",
        "1.1 1.10, 1.10, 1",
        "1 1e5, 1e5, 1",
        "1 +49, +49, 1",
        "1 2, 2.0, 1",
        "1 0.5, .50, 1",
        "10115 02134, 2134, NaN"
    })
    void textThatLooksLikeANumberKeepsItsCategory(String categories, String sent, double code) {
        Manifest manifest = new Manifest(
                2,
                Tables.schema("c string"),
                Map.of(),
                List.of(),
                List.of(new Feature("c", ColumnType.STRING, List.of(categories.split(" ", -1)))),
                null,
                Manifest.RoundsServed.ALL,
                new Provenance("XGBoost", null, null, null),
                List.of(),
                List.of(),
                false,
                null);
        Model model = new Model(new ModelBundle(manifest, "{\"centres\":[[0]]}".getBytes(UTF_8)));

        assertThat((Object) model.encode(Tables.batch("c string", sent)).get(0, 0))
                .isEqualTo(code);
    }
}
