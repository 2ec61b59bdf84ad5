package dev.coppice.executor.tuning;

import dev.coppice.executor.JsonFiles;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.xgboost.Checkpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@code tune} job's attempts share in storage: each finished segment's model, unless it was trained on folds, and after it its score. */
public record TrialStore(Storage storage, Location folder) {
    void save(TrialScore score, @Nullable Checkpoint model) {
        if (model != null) {
            JsonFiles.write(storage, file("models", score.segment()), model);
        }
        JsonFiles.write(storage, file("scores", score.segment()), score);
    }

    Checkpoint model(TrialSegment segment) {
        return JsonFiles.read(storage, file("models", segment), Checkpoint.class);
    }

    public List<TrialScore> scores() {
        return JsonFiles.readAll(storage, folder.child("scores"), TrialScore.class);
    }

    private Location file(String kind, TrialSegment segment) {
        return folder.child(kind).child(segment.trial() + "-" + segment.rung() + ".json");
    }
}
