package dev.coppice.service.api.models;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelBundle;
import dev.coppice.lib.model.ModelExport;
import dev.coppice.lib.model.export.MlflowFolder;
import dev.coppice.lib.model.export.TritonRepository;
import dev.coppice.lib.model.export.onnx.OnnxModel;
import dev.coppice.lib.pipeline.vocabulary.ZipFiles;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.scoring.ScoreColumns;
import dev.coppice.service.catalog.ModelVersion;
import jakarta.inject.Singleton;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.List;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts versions for other tools. A conversion holds a whole model in memory, so one runs at a time, and its result
 * waits for the client in a temporary file.
 */
@Singleton
final class ModelConversions {
    static final List<String> FORMATS = List.of("onnx", "triton", "mlflow");

    /** What the converted model takes. */
    enum Inputs {
        RAW_COLUMNS,
        FEATURES
    }

    private final Storage storage;

    ModelConversions(Storage storage) {
        this.storage = storage;
    }

    /** The result can be written once. Its file has no name, so nothing stays if it never is. */
    synchronized ModelExport convert(ModelVersion version, @Nullable Baseline baseline, String format, Inputs inputs)
            throws IOException {
        String reference = version.model() + "@" + version.version();
        Model model = new Model(ModelBundle.read(storage, version.bundle()));
        FileChannel file = FileChannel.open(Files.createTempFile("coppice-export", null), READ, WRITE, DELETE_ON_CLOSE);
        try {
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file));
            write(version, baseline, model, format, inputs, out);
            out.flush();
            return new ModelExport(format.equals("onnx") ? format : format + ".zip", file.size(), target -> {
                try (file) {
                    Channels.newInputStream(file.position(0)).transferTo(target);
                }
            });
        } catch (IOException | RuntimeException e) {
            file.close();
            if (e instanceof CoppiceException refusal
                    && (refusal.code() == ErrorCode.UNSUPPORTED_MODEL || refusal.code() == ErrorCode.TOO_LARGE)) {
                throw new CoppiceException(
                        refusal.code(), "Cannot export %s as %s: %s".formatted(reference, format, e.getMessage()), e);
            }
            throw e;
        }
    }

    private void write(
            ModelVersion version,
            @Nullable Baseline baseline,
            Model model,
            String format,
            Inputs inputs,
            OutputStream out)
            throws IOException {
        switch (format) {
            case "onnx" -> onnx(version, model, inputs).writeTo(out);
            case "triton" -> {
                TritonRepository repository = new TritonRepository(model, version.model(), version.version());
                zip(out, inputs == Inputs.FEATURES ? repository::writeTrees : repository::writeWhole);
            }
            case "mlflow" -> {
                OnnxModel onnx = onnx(version, model, inputs);
                ModelExport bundle = ModelExport.of(
                        storage, version.bundle(), baseline, "bundle", version.model() + "@" + version.version());
                zip(
                        out,
                        zip -> MlflowFolder.write(model, onnx, ScoreColumns.predictions(model), bundle.content(), zip));
            }
            default -> throw new IllegalArgumentException(format);
        }
    }

    private static OnnxModel onnx(ModelVersion version, Model model, Inputs inputs) {
        String name = version.model() + "@" + version.version();
        return inputs == Inputs.FEATURES ? OnnxModel.predictor(model, name) : OnnxModel.whole(model, name);
    }

    /** Leaves {@code out} open. */
    private static void zip(OutputStream out, ZipFiles.Content content) throws IOException {
        ZipOutputStream zip = new ZipOutputStream(out);
        content.write(zip);
        zip.finish();
    }
}
