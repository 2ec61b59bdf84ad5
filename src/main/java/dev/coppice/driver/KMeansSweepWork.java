package dev.coppice.driver;

import dev.coppice.cluster.Work;
import dev.coppice.cluster.Workplace;
import dev.coppice.kmeans.KMeans;
import dev.coppice.learn.Collective;
import dev.coppice.model.Predictor;

/** One worker's part in one sample of a sweep over k-means. */
record KMeansSweepWork() implements Work<SweepWork.Input, SweepClock.Timing> {
    @Override
    public SweepClock.Timing run(SweepWork.Input input, Workplace place) {
        try (Collective workers = Collective.join(input.tracker(), place.rank())) {
            SweepClock clock =
                    new SweepClock(place, workers, input.rows().setup().device());
            try (WorkerClustering clustering = new WorkerClustering(input.rows(), place, workers)) {
                clock.loaded();
                KMeans.Fit fit = clustering.fit(_ -> {});
                clock.fitted();
                return clock.predict(
                        new Predictor.Clusters(fit.centres()), clustering.trainingRows(), fit.iterations());
            }
        }
    }
}
