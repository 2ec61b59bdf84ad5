package dev.coppice.lib.forest.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.coppice.lib.forest.Forest;
import dev.coppice.lib.forest.ModelErrors;
import dev.coppice.lib.forest.ModelFile;
import java.util.regex.Pattern;

/** Reads a model file, or refuses it with the cause and the fix. */
public final class ForestReader {
    public static final int MAX_BYTES = 512 << 20;

    private static final int HEAD_BYTES = 256;
    /** A byte order mark, and white space. */
    static final String LEADING_SPACE = "(\u00ef\u00bb\u00bf)?\\s*";

    private static final Pattern PICKLE =
            Pattern.compile("\\x80[\\x02-\\x05]|c(copy_reg|xgboost|lightgbm|catboost|sklearn)");
    private static final Pattern OLD_BINARY =
            Pattern.compile("(?s)binf|bs64|CONFIG-offset|.{136,}(gbtree|gblinear|dart)");
    private static final Pattern DUMP = Pattern.compile(LEADING_SPACE + "(booster\\[|0:|\\[\\s*\\{\\s*\"nodeid\")");
    private static final Pattern ARCHIVE =
            Pattern.compile("\\x1f\\x8b|PK\\x03\\x04|BZh|\\xfd7zXZ|\\x28\\xb5\\x2f\\xfd");

    /** Whether a file's own categories are wanted. */
    enum Vocabularies {
        READ,
        SKIP
    }

    private ForestReader() {}

    /** Reads a model with the vocabularies that its file holds. A file whose vocabularies are ambiguous is refused. */
    public static Forest read(byte[] file, Rounds rounds) {
        return readFile(file, rounds).forest();
    }

    /** As {@link #read}, with the labels of the classes. */
    public static ModelFile readFile(byte[] file, Rounds rounds) {
        return read(file, rounds, Vocabularies.READ);
    }

    /**
     * Reads a model without its file's vocabularies. The caller knows the categories already, so a flaw in those
     * cannot keep it from loading.
     */
    public static Forest readTrees(byte[] file, Rounds rounds) {
        return read(file, rounds, Vocabularies.SKIP).forest();
    }

    private static ModelFile read(byte[] file, Rounds rounds, Vocabularies vocabularies) {
        ModelErrors.requireAtMost(file.length, MAX_BYTES, "bytes");
        return format(file).read(file, rounds, vocabularies);
    }

    /** The format that the file's first bytes announce. */
    public static ModelFormat format(byte[] file) {
        String head = new String(file, 0, Math.min(file.length, HEAD_BYTES), ISO_8859_1);
        for (ModelFormat format : ModelFormat.values()) {
            if (format.matches(head)) {
                return format;
            }
        }
        if (file.length == 0) {
            throw ModelErrors.damaged("the file is empty");
        }
        if (PICKLE.matcher(head).lookingAt()) {
            throw ModelErrors.unsupported(
                    "it is a Python pickle, which only Python can open",
                    "Load it there, and send the file that the booster's save_model writes, or for scikit-learn the one that skl2onnx makes");
        }
        if (DUMP.matcher(head).lookingAt()) {
            throw ModelErrors.unsupported(
                    "it is the output of dump_model, which leaves out the objective and the base score",
                    "Send the file that save_model writes");
        }
        if (ARCHIVE.matcher(head).lookingAt()) {
            throw ModelErrors.unsupported("it is compressed", "Unpack it, and send the model file itself");
        }
        if (OLD_BINARY.matcher(head).lookingAt()) {
            throw ModelErrors.unsupported(
                    "it is in XGBoost's old binary format",
                    "Load it in XGBoost 3.0 or older, and call save_model(\"model.json\")");
        }
        throw ModelErrors.unsupported(
                "it is not ONNX, CatBoost CBM or JSON, XGBoost JSON or UBJSON, nor LightGBM text",
                "Send the file that save_model writes");
    }
}
