package dev.coppice.lib.model;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.format.ForestReader;
import dev.coppice.lib.forest.format.ModelFormat;
import dev.coppice.lib.forest.format.PortableXgboost;
import dev.coppice.lib.storage.Location;
import dev.coppice.lib.storage.Storage;
import dev.coppice.lib.storage.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A stored version as a file that is written bit by bit.
 *
 * @param bytes its length, or -1 if that is not known beforehand
 */
public record ModelExport(String extension, long bytes, Content content) {
    /** Enough of a file to recognise its format. */
    private static final int HEAD_BYTES = 256;

    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** A bundle gets {@code baseline} in place of its own, if that is given. {@code format} is {@code bundle} or a library's name. {@code name} is the version's, for a message. */
    public static ModelExport of(
            Storage storage, Location bundle, @Nullable Baseline baseline, String format, String name)
            throws IOException {
        StoredFile file = storage.find(bundle)
                .orElseThrow(() -> new CoppiceException(
                        ErrorCode.FILE_NOT_FOUND,
                        "Cannot export %s: its file %s is not in storage.".formatted(name, bundle)));
        if (format.equals("bundle")) {
            return baseline == null
                    ? new ModelExport("zip", file.bytes(), copying(() -> storage.openInSmallRanges(file)))
                    : new ModelExport(
                            "zip", -1, out -> BaselineReplacement.copy(storage.openInSmallRanges(file), baseline, out));
        }
        PortableXgboost.Source predictor = () -> ModelBundle.openPredictor(storage.openInSmallRanges(file));
        ModelFormat stored = format(predictor, format, name);

        // An imported file goes back as it came.
        boolean trained = stored == ModelFormat.XGBOOST_JSON
                && ModelBundle.readManifest(storage, bundle).provenance().training() != null;
        return new ModelExport(
                stored.extension(), -1, trained ? out -> PortableXgboost.write(predictor, out) : copying(predictor));
    }

    private static ModelFormat format(PortableXgboost.Source predictor, String wanted, String name) throws IOException {
        byte[] head;
        try (InputStream in = predictor.open()) {
            head = in.readNBytes(HEAD_BYTES);
        }
        if (CentresFile.matches(head)) {
            throw invalidRequest(
                    "Cannot export %s as %s: it is a k-means model. Ask for format=bundle or format=onnx, or read its 'centres' in its description."
                            .formatted(name, wanted));
        }
        ModelFormat stored = ForestReader.format(head);
        String library = stored.exportName();
        if (!library.equals(wanted)) {
            throw invalidRequest(
                    "Cannot export %s as %s. Ask for format=%s or format=bundle.".formatted(name, wanted, library));
        }
        return stored;
    }

    private static Content copying(PortableXgboost.Source source) {
        return out -> {
            try (InputStream in = source.open()) {
                in.transferTo(out);
            }
        };
    }
}
