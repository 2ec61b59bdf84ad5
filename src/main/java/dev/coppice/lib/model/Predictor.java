package dev.coppice.lib.model;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.Output;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.engine.Engine;
import dev.coppice.lib.forest.engine.ForestEngine;
import dev.coppice.lib.forest.engine.ForestRuntime;
import dev.coppice.lib.forest.engine.Placement;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.kmeans.Centres;
import dev.coppice.lib.kmeans.CpuCentres;
import dev.coppice.lib.kmeans.CudaCentres;

/** The part of a model that maps features to numbers. */
public sealed interface Predictor {
    /** Reads the {@code predictor} file of a bundle. */
    static Predictor read(byte[] file, Manifest.RoundsServed rounds) {
        return CentresFile.matches(file)
                ? new Clusters(CentresFile.read(file))
                : new Trees(ForestReader.readTrees(file, rounds.forForest()));
    }

    int features();

    /** The precision of its features and of its predictions. */
    Precision precision();

    /** The numbers that a row's prediction holds. */
    int width(Output output);

    /** What it was trained to do, in its library's words. */
    String objective();

    /** The caller closes the result. */
    Engine load(ForestRuntime runtime, Placement placement);

    /** A boosted or a random forest. */
    record Trees(Forest forest) implements Predictor {
        @Override
        public int features() {
            return forest.features().size();
        }

        @Override
        public Precision precision() {
            return forest.precision();
        }

        @Override
        public int width(Output output) {
            return forest.width(output);
        }

        @Override
        public String objective() {
            return forest.objective();
        }

        @Override
        public ForestEngine load(ForestRuntime runtime, Placement placement) {
            return runtime.load(forest, placement);
        }
    }

    /** The centres of k-means. A row's value is the number of the nearest, and its margins are its distances from all. */
    record Clusters(Centres centres) implements Predictor {
        @Override
        public int features() {
            return centres.features();
        }

        @Override
        public Precision precision() {
            return Precision.FLOAT32;
        }

        @Override
        public int width(Output output) {
            return centres.width(output);
        }

        @Override
        public String objective() {
            return "kmeans";
        }

        @Override
        public Engine load(ForestRuntime runtime, Placement placement) {
            if (placement != Placement.CUDA) {
                CpuCentres.warmUpOnce();
            }
            return runtime.load(new CpuCentres(centres), gpu -> new CudaCentres(gpu, centres), placement);
        }
    }
}
