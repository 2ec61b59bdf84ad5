package dev.coppice.service.jobs.training;

import dev.coppice.testing.GpuTestBase;
import org.junit.jupiter.api.Nested;

/** The tests of training's options again, on the GPU. */
class GpuTrainingIT extends GpuTestBase {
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
