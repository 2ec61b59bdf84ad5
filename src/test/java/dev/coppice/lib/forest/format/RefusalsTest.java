package dev.coppice.lib.forest.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.forest.Node;
import dev.coppice.lib.forest.ReferenceModel;
import dev.coppice.lib.forest.Tree;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RefusalsTest {
    private static final ErrorCode INVALID = ErrorCode.INVALID_MODEL;
    private static final ErrorCode UNSUPPORTED = ErrorCode.UNSUPPORTED_MODEL;
    private static final ErrorCode TOO_LARGE = ErrorCode.TOO_LARGE;

    static List<Arguments> files() {
        return List.of(
                arguments("the file is empty", INVALID, bytes("")),
                arguments("Python pickle", UNSUPPORTED, bytes("\u0080\u0004\u0095xgboost.core")),
                arguments("old binary format", UNSUPPORTED, bytes("binf" + "\0".repeat(200))),
                arguments("old binary format", UNSUPPORTED, bytes("\0\0\0?" + "\0".repeat(140) + "gbtree")),
                arguments("it is compressed", UNSUPPORTED, bytes("\u001f\u008b\b")),
                arguments("dump_model", UNSUPPORTED, bytes("booster[0]:\n0:[f2<0.5] yes=1,no=2")),
                arguments("dump_model", UNSUPPORTED, bytes("[\n  { \"nodeid\": 0}]")),
                arguments("LightGBM's dump_model", UNSUPPORTED, bytes("{\"tree_info\": []}")),
                arguments("not an XGBoost model", UNSUPPORTED, bytes("{\"rows\": []}")),
                arguments("nor LightGBM text", UNSUPPORTED, bytes("a,b\n1,2\n")),
                arguments("malformed", INVALID, bytes("{\"a\":" + "[".repeat(100_000))),
                arguments("malformed", INVALID, bytes("{i\u0001a" + "[".repeat(100_000))),
                arguments("cut short", INVALID, bytes("{i\u0001a[$d#L\0\0\u007f\0\0\0\0\0")),
                arguments("linear booster", UNSUPPORTED, xgboost("\"gbtree\"", "\"gblinear\"")),
                arguments("objective 'reg:new'", UNSUPPORTED, xgboost("reg:squarederror", "reg:new")),
                arguments("XGBoost 4.0", UNSUPPORTED, xgboost("[3,4,2]", "[4,0,0]")),
                arguments("tree 0 has a cycle", INVALID, xgboost("\"left_children\":[1,", "\"left_children\":[0,")),
                arguments("shared branch", INVALID, xgboost("\"right_children\":[2,", "\"right_children\":[1,")),
                arguments("points to node 3", INVALID, xgboost("\"right_children\":[2,", "\"right_children\":[3,")),
                arguments("feature 6 of 6", INVALID, xgboost("\"split_indices\":[2,", "\"split_indices\":[6,")),
                arguments("2000000000 belong", INVALID, xgboost("nodes\":\"3\"", "nodes\":\"2000000000\"")),
                arguments("declares 12 trees", INVALID, xgboost("trees\":\"11\"", "trees\":\"12\"")),
                arguments("output 1 of 1", INVALID, xgboost("\"tree_info\":[0,", "\"tree_info\":[1,")),
                arguments("a threshold of NaN", INVALID, xgboost("[5.788703E-2,", "[NaN,")),
                arguments("has no categories", INVALID, xgboost("\"split_type\":[0,", "\"split_type\":[1,")),
                arguments("4096 outputs", TOO_LARGE, xgboost("class\":\"0\"", "class\":\"2000000000\"")),
                arguments("100000 features", TOO_LARGE, xgboost("6\",\"num_target", "2000000000\",\"num_target")),
                arguments("no 'leaf_const'", INVALID, lightGbm("is_linear=0", "is_linear=1")),
                arguments("tree 0 has a cycle", INVALID, lightGbm("left_child=2 3", "left_child=2 0")),
                arguments("points to node -99", INVALID, lightGbm("left_child=2 3", "left_child=-99 3")),
                arguments("overlap or overrun", INVALID, lightGbm("cat_boundaries=0 2", "cat_boundaries=0 9")),
                arguments("16777216 nodes", TOO_LARGE, lightGbm("num_leaves=16", "num_leaves=2000000000")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("files")
    void namesTheCauseAndTheFix(String cause, ErrorCode code, byte[] file) {
        assertThatThrownBy(() -> ForestReader.read(file, Rounds.ALL))
                .isInstanceOfSatisfying(
                        CoppiceException.class, e -> assertThat(e.code()).isEqualTo(code))
                .hasMessageContaining(cause)
                .hasMessageMatching("Cannot read the model: .+\\. (Save|Send|Load|Train|Unpack) .+\\.");
    }

    @Test
    void everyTruncationIsRefused() {
        ReferenceModel stumps = ReferenceModel.named("xgb-stumps");
        for (byte[] file : List.of(stumps.file(), stumps.files().get("model.ubj"))) {
            assertCutShort(file, file.length, 7);
        }
        // A whole file from LightGBM's command line ends with the parameters.
        ReferenceModel categorical = ReferenceModel.named("lgb-categorical");
        assertCutShort(categorical.file(), categorical.text().indexOf("end of parameters"), 23);
    }

    private static void assertCutShort(byte[] file, int below, int step) {
        for (int length = below - 1; length > 5; length -= step) {
            byte[] cut = Arrays.copyOf(file, length);
            assertThatThrownBy(() -> ForestReader.read(cut, Rounds.ALL), "%d bytes", length)
                    .hasMessageContaining("cut short");
        }
    }

    @Test
    void aTreeMayNotBeDeeperThanTheLimit() {
        IntFunction<Node> chain = node -> node % 2 == 0
                ? new Node.Split(0, new Node.Above(0, false), false, node + 1, node + 2, 1)
                : new Node.Leaf(0, 1);
        assertThatThrownBy(() -> Tree.of("tree 0", 0, 1_000_000, chain))
                .hasMessage("Cannot read the model: it has more than 1024 levels in one tree. Train a smaller one.");
    }

    private static byte[] bytes(String latin) {
        return latin.getBytes(ISO_8859_1);
    }

    private static byte[] xgboost(String old, String changed) {
        return edited("xgb-stumps", old, changed);
    }

    private static byte[] lightGbm(String old, String changed) {
        return edited("lgb-categorical", old, changed);
    }

    private static byte[] edited(String model, String old, String changed) {
        return ReferenceModel.named(model)
                .text()
                .replaceFirst(Pattern.quote(old), Matcher.quoteReplacement(changed))
                .getBytes(UTF_8);
    }
}
