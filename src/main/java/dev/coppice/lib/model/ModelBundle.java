package dev.coppice.lib.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.drift.Sketch;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.json.StoredFormat;
import dev.coppice.lib.pipeline.CategoryCodes;
import dev.coppice.lib.pipeline.vocabulary.VocabularyStore;
import dev.coppice.lib.pipeline.vocabulary.ZipFiles;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A model as one file, for storage and for export: a zip of {@code manifest.json}, of {@code predictor} as its
 * library saved it, of the {@code vocabularies} of its steps, and of its {@code baseline.json} for drift if it has one.
 * This is a stored format.
 */
public record ModelBundle(
        Manifest manifest,
        byte[] predictor,
        VocabularyStore vocabularies,
        @Nullable Baseline baseline) {
    /** The most that a model file, or an entry of a bundle, may hold. */
    public static final int MAX_BYTES = 512 << 20;

    private static final String MANIFEST = "manifest.json";
    private static final String PREDICTOR = "predictor";
    static final String BASELINE = "baseline.json";

    public ModelBundle(Manifest manifest, byte[] predictor, VocabularyStore vocabularies) {
        this(manifest, predictor, vocabularies, null);
    }

    /** A bundle for a model without vocabularies. */
    public ModelBundle(Manifest manifest, byte[] predictor) {
        this(manifest, predictor, VocabularyStore.inMemory());
    }

    /** This model with the baseline of what the workers that trained it saw. */
    public ModelBundle withBaseline(List<Sketch> sketches) {
        Classes classes = manifest.classes();
        return new ModelBundle(
                manifest,
                predictor,
                vocabularies,
                Baseline.of(
                        sketches,
                        manifest.features(),
                        CategoryCodes.of(manifest.columns(), manifest.steps(), manifest.features(), vocabularies),
                        classes == null ? List.of() : classes.byCode()));
    }

    /** A stored path that nothing uses. */
    public static Location freshLocation() {
        return Location.stored("models/" + UUID.randomUUID() + ".zip");
    }

    static boolean isZip(byte[] file) {
        return file.length >= 4 && file[0] == 'P' && file[1] == 'K' && file[2] == 3 && file[3] == 4;
    }

    public static ModelBundle read(Storage storage, Location location) {
        return read(storage.open(location));
    }

    /** Reads no more than the manifest, which is the first entry of a stored bundle. */
    public static Manifest readManifest(Storage storage, Location location) {
        try (ZipInputStream zip = new ZipInputStream(storage.open(location))) {
            zip.getNextEntry();
            return manifest(new String(content(zip), UTF_8));
        } catch (IOException e) {
            throw damaged("it is cut short or damaged (" + e.getMessage() + ")");
        }
    }

    /** The predictor's file of a stored bundle, as a stream that the caller closes. */
    public static InputStream openPredictor(InputStream bundle) throws IOException {
        ZipInputStream zip = new ZipInputStream(bundle);
        for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
            if (entry.getName().equals(PREDICTOR)) {
                return zip;
            }
        }
        zip.close();
        throw damaged("it lacks " + PREDICTOR);
    }

    /** Closes the stream. */
    static ModelBundle read(InputStream file) {
        try (ZipInputStream zip = new ZipInputStream(file)) {
            Manifest manifest = null;
            byte[] predictor = null;
            Baseline baseline = null;
            VocabularyStore vocabularies = VocabularyStore.inMemory();
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                if (entry.getName().equals(MANIFEST) && manifest == null) {
                    manifest = manifest(new String(content(zip), UTF_8));
                } else if (entry.getName().equals(PREDICTOR) && predictor == null) {
                    predictor = content(zip);
                } else if (entry.getName().equals(BASELINE) && baseline == null) {
                    baseline = Json.read(new String(content(zip), UTF_8), Baseline.class);
                } else if (VocabularyStore.isVocabulary(entry)) {
                    vocabularies.read(entry, zip);
                } else {
                    throw damaged("it holds '" + entry.getName() + "', so it is some other zip file");
                }
            }
            if (manifest == null || predictor == null) {
                throw damaged("it lacks " + (manifest == null ? MANIFEST : PREDICTOR));
            }
            if (baseline != null
                    && baseline.features().size() != manifest.features().size()) {
                throw damaged("its baseline is not that of its features");
            }
            return new ModelBundle(manifest, predictor, vocabularies, baseline);
        } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
            throw damaged("it is cut short or damaged (" + e.getMessage() + ")");
        }
    }

    private static Manifest manifest(String json) {
        return StoredFormat.MANIFEST.read(json, Manifest.class);
    }

    private static byte[] content(ZipInputStream zip) throws IOException {
        byte[] bytes = zip.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE,
                    "Cannot read the bundle: it unpacks to more than " + (MAX_BYTES >> 20) + " MiB.");
        }
        return bytes;
    }

    private static CoppiceException damaged(String reason) {
        return new CoppiceException(
                ErrorCode.INVALID_MODEL,
                "Cannot read the bundle: " + reason + ". Export it again, or send the model file itself.");
    }

    public void write(Storage storage, Location location) {
        ZipFiles.write(storage, location, zip -> {
            zip.putNextEntry(new ZipEntry(MANIFEST));
            zip.write(Json.write(manifest).getBytes(UTF_8));
            zip.putNextEntry(new ZipEntry(PREDICTOR));
            zip.write(predictor);
            if (baseline != null) {
                zip.putNextEntry(new ZipEntry(BASELINE));
                zip.write(Json.write(baseline).getBytes(UTF_8));
            }
            vocabularies.write(manifest.steps(), zip);
        });
    }
}
