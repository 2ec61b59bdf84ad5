package dev.coppice.service.jobs.training;

import static dev.coppice.testing.TestService.request;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.testing.GpuTestBase;
import dev.coppice.testing.Tables;
import dev.coppice.testing.TestService;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which jobs get the GPU, and the tests of training's options again on it. */
class GpuTrainingIT extends GpuTestBase {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200    | `params`: {} | cpu
            200    | `rounds`: 2  | cuda
            110000 | `params`: {} | cuda""")
    void underAutoOnlyASmallTablesRecipeHasTheCpu(int rows, String fields, String device) {
        TestService service = TestService.shared();
        String dataset = service.upload(Tables.csv(rows, (_, _, noise) -> noise.nextGaussian()));

        assertThat(service.train(request(dataset, fields)).path("device").asText())
                .isEqualTo(device);
    }

    @Test
    void underAutoASmallTableIsTunedOnTheCpu() {
        TestService service = TestService.shared();
        String train = request(service.upload(Tables.prices(200)), "`params`: {}");

        JsonNode result = service.train(TestService.json("{`type`: `tune`, `trials`: 2, `train`: " + train + "}"));

        assertThat(result.at("/best/device").asText()).isEqualTo("cpu");
    }

    @Nested
    class Forests extends RandomForestIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Options extends TrainingOptionsIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class DefaultRecipe extends DefaultRecipeIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class SideColumns extends SideColumnsIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class FittedOutputs extends FittedOutputsIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Folds extends CrossValidationIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Continuing extends ContinuingIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Promotion extends PromotionIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Tuning extends TuneIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Sweeps extends SweepIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class ReadingRules extends ReadingRulesIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Clusters extends KMeansIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Defaults extends TrainingDefaultsIT {
        @Override
        String device() {
            return "cuda";
        }
    }

    @Nested
    class Changes extends VersionChangesIT {
        @Override
        String device() {
            return "cuda";
        }
    }
}
