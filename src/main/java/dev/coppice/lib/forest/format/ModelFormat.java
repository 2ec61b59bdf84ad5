package dev.coppice.lib.forest.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.forest.Library;
import dev.coppice.lib.forest.ModelFile;
import dev.coppice.lib.forest.Precision;
import dev.coppice.lib.forest.format.onnx.OnnxReader;
import java.util.Locale;
import java.util.regex.Pattern;

/** The model files that can be read. A file is tried against them in this order. */
public enum ModelFormat {
    XGBOOST_UBJSON(Library.XGBOOST, "ubj", "\\{[LlIiU]"),
    CATBOOST_JSON(
            Library.CATBOOST,
            "json",
            ForestReader.LEADING_SPACE
                    + "\\{\\s*\"(ctr_data|features_info|model_info|oblivious_trees|scale_and_bias)\""),
    XGBOOST_JSON(Library.XGBOOST, "json", ForestReader.LEADING_SPACE + "\\{"),
    LIGHTGBM_TEXT(Library.LIGHTGBM, "txt", ForestReader.LEADING_SPACE + "tree\r?\n"),
    CATBOOST_BINARY(Library.CATBOOST, "cbm", "CBM1"),
    /** Protobuf has no signature. Writers start with the format's version, and go on to one of the next fields. */
    ONNX(Library.ONNX, "onnx", "\\x08[\\x01-\\x20][\\x12\\x1a\\x22\\x28\\x32\\x3a\\x42]");

    private final Library library;
    private final String extension;
    private final Pattern signature;

    /** {@code signature} matches a file's first bytes, read as ISO 8859-1. */
    ModelFormat(Library library, String extension, String signature) {
        this.library = library;
        this.extension = extension;
        this.signature = Pattern.compile(signature);
    }

    ModelFile read(byte[] file, Rounds rounds, ForestReader.Vocabularies vocabularies) {
        return switch (this) {
            case XGBOOST_UBJSON -> new ModelFile(XgboostReader.read(UbjsonDecoder.decode(file), rounds, vocabularies));
            case XGBOOST_JSON ->
                new ModelFile(XgboostReader.read(JsonDecoder.decode(file, Precision.FLOAT32), rounds, vocabularies));
            case LIGHTGBM_TEXT -> new ModelFile(LightGbmReader.read(new String(file, UTF_8), vocabularies));
            case CATBOOST_JSON -> CatBoostJsonReader.read(JsonDecoder.decode(file, Precision.FLOAT64));
            case CATBOOST_BINARY -> CatBoostBinaryReader.read(file);
            case ONNX -> OnnxReader.read(file);
        };
    }

    boolean matches(String head) {
        return signature.matcher(head).lookingAt();
    }

    public Library library() {
        return library;
    }

    /** The {@code format} that an export of such a file is asked for by. */
    public String exportName() {
        return library.name().toLowerCase(Locale.ROOT);
    }

    public String extension() {
        return extension;
    }
}
