package dev.coppice.driver;

import dev.coppice.learn.Checkpoint;
import dev.coppice.storage.Location;
import dev.coppice.storage.Storage;
import java.util.List;

/** What a {@code tune} job's attempts share in storage: each finished leg's model, and after it its score. */
record TrialStore(Storage storage, Location folder) {
    void save(Halving.Score score, Checkpoint model) {
        JsonFiles.write(storage, file("models", score.leg()), model);
        JsonFiles.write(storage, file("scores", score.leg()), score);
    }

    Checkpoint model(Halving.Leg leg) {
        return JsonFiles.read(storage, file("models", leg), Checkpoint.class);
    }

    List<Halving.Score> scores() {
        return JsonFiles.readAll(storage, folder.child("scores"), Halving.Score.class);
    }

    private Location file(String kind, Halving.Leg leg) {
        return folder.child(kind).child(leg.trial() + "-" + leg.rung() + ".json");
    }
}
