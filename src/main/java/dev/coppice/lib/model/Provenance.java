package dev.coppice.lib.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.Location;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a model came from. This is a stored format.
 *
 * @param library what built the predictor
 * @param sha256 of the file, for a model that was imported
 * @param missing the number that stood for a missing value when an imported model was trained
 * @param training for a model that was trained here
 */
public record Provenance(
        String library,
        @Nullable String sha256,
        @Nullable Double missing,
        @Nullable Training training) {
    private static final int FILES_NAMED = 20;

    /** Counts of the training dataset, but the last three also count a validation or a test dataset. */
    public record Rows(
            long read,
            long kept,
            long train,
            long validation,
            @Nullable Long test,
            long missingLabel) {}

    /** The job, its request, the files that it read, and what it measured. */
    public record Training(
            String job,
            StoredRequest request,
            Data data,
            @Nullable Data validationData,
            @Nullable Data testData,
            @Nullable String continuedFrom,
            Device device,
            int workers,
            Rows rows,
            Map<String, Object> params,
            int rounds,
            @Nullable ChosenRecipe recipe,
            @Nullable CrossValidation crossValidation,
            @Nullable Calibration calibration,
            Map<String, Map<String, Double>> metrics,
            @Nullable Map<String, ClassReport> classification,
            @Nullable List<Importance> importance,
            @Nullable List<Long> clusterSizes) {}

    /**
     * The files of a dataset.
     *
     * @param fingerprint the SHA-256 of the snapshot, so equal for the same files read the same way */
    public record Data(int files, long bytes, List<Location> firstFiles, String fingerprint) {
        public static Data of(Snapshot snapshot) {
            return new Data(
                    snapshot.files().size(),
                    snapshot.bytes(),
                    snapshot.files().stream()
                            .limit(FILES_NAMED)
                            .map(file -> file.file().location())
                            .toList(),
                    digest(Json.write(snapshot).getBytes(UTF_8)));
        }
    }

    static Provenance imported(String library, byte[] file, @Nullable Double missing) {
        return new Provenance(library, digest(file), missing, null);
    }

    private static String digest(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
