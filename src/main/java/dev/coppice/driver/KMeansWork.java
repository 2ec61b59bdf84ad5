package dev.coppice.driver;

import dev.coppice.cluster.Work;
import dev.coppice.cluster.Workplace;
import dev.coppice.learn.Collective;

/** One worker's part in training k-means. It keeps no checkpoint: another attempt starts over, and ends with the same centres. */
record KMeansWork() implements Work<TrainWork.Input, WorkerTraining.Output> {
    @Override
    public WorkerTraining.Output run(TrainWork.Input input, Workplace place) {
        try (Collective workers = Collective.join(input.tracker(), place.rank());
                WorkerClustering clustering = new WorkerClustering(input.rows(), place, workers)) {
            return clustering.finish(clustering.fit(place::report));
        }
    }
}
