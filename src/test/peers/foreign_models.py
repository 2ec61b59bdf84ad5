"""Small models that other tools train on synthetic rows, with those tools' own answers.

Run it to write src/test/resources/forest/foreign-models.zip, which the Java tests read.
"""

import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import onnxmltools
import onnxruntime
import pandas as pd
import xgboost
from onnx import TensorProto, helper, load_model_from_string, numpy_helper
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn import ensemble, impute, linear_model, preprocessing, tree
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline

NUMBERS = ["f0", "f1", "f2", "f3"]


@dataclass
class Case:
    """A model file, and either the tool's answers for any rows or a phrase of the refusal that it must get."""

    name: str
    extension: str
    file: bytes
    rows: pd.DataFrame | None = None
    answers: dict[str, Callable] = field(default_factory=dict)
    """By kind: `expected`, and where the tool has them `margin`, `labels` and `contribs`."""
    leaves: Callable | None = None
    """What changes only at a threshold, if the prediction does not."""
    refusal: str | None = None

    def probes(self, count, edges):
        """Some rows, and pairs of neighbouring numbers between which the tool's answer changes, in both precisions."""
        rows = self.rows.head(count)
        pairs = pd.concat([self.edge(column, edges) for column in NUMBERS[:3] if column in rows])
        rounded = pairs.astype(dict.fromkeys(pairs.select_dtypes("float"), "float32")).astype(pairs.dtypes)
        return pd.concat([rows, pairs, rounded], ignore_index=True)

    def edge(self, column, count):
        def answer(values):
            found = (self.leaves or self.answers["expected"])(rows.assign(**{column: values}))
            return np.reshape(found, (count, -1))

        rows = self.rows.tail(count)
        low, high = np.linspace(-3, 0.5, count), np.full(count, 3.0)
        first = answer(low)
        for _ in range(64):
            middle = (low + high) / 2
            same = (answer(middle) == first).all(axis=1)
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        return pd.concat([rows.assign(**{column: low}), rows.assign(**{column: high})])


def table(seed, count=400):
    """Numbers with holes, of which f3 holds the codes of categories."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.normal(size=(count, 4)).round(2), columns=NUMBERS)
    rows["f3"] = random.integers(0, 40, count).astype(float)
    return rows.mask(random.random(rows.shape) < [0.1, 0.1, 0, 0.05])


TRAIN = table(1)
FULL = TRAIN.fillna(0)
Y = (FULL.f0 + np.sin(3 * FULL.f1) - FULL.f2 * FULL.f0 + FULL.f3 % 3 - 1 + 2 * TRAIN.f0.isna()).to_numpy()
TWO = (Y > 0).astype(int)
THREE = np.digitize(Y, [-0.7, 0.7])
NAMED = np.array(["low", "mid", "höch"])[THREE]

# Missing values where training met none, and categories that are negative, fractional and unseen.
ROWS = table(2)
ROWS.loc[::9, "f2"] = np.nan
ROWS.loc[:7, "f3"] = [-1, -0.5, 0.5, 2.5, 3.999, 3.00000001, 41, 1e9]


def with_strings(rows):
    cities = np.array(["Oslo", "Zürich", "New York", np.nan, "Lima"], dtype=object)
    codes = rows.f3.fillna(0).abs().astype(int)
    return rows[NUMBERS[:3]].assign(
        city=cities[codes % (4 if rows is TRAIN else 5)],
        zip=np.array(["007", "7", "010"])[codes % 3],
        rooms=codes % (6 if rows is TRAIN else 8),
    )


def onnx_case(name, model, rows=ROWS, labelled=True):
    file = model if isinstance(model, bytes) else model.SerializeToString()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(file, options)
    types = {"tensor(float)": "float32", "tensor(double)": "float64", "tensor(int64)": "int64", "tensor(string)": str}

    def run(frame):
        inputs = session.get_inputs()
        parts = {each.name: frame if len(inputs) == 1 else frame[[each.name]] for each in inputs}
        return session.run(None, {each.name: parts[each.name].astype(types[each.type]).to_numpy() for each in inputs})

    def expected(frame):
        outputs = run(frame)
        if len(outputs) == 1:
            return outputs[0]
        scores = pd.DataFrame(outputs[1])
        labels = next(each for each in classifier.attribute if each.name.startswith("classlabels"))
        if isinstance(outputs[1], list):
            scores = scores[list(labels.ints) or [label.decode() for label in labels.strings]]
        return scores.to_numpy()[:, 1:] if scores.shape[1] == 2 else scores.to_numpy()

    answers = {"expected": expected}
    if len(session.get_outputs()) > 1:
        nodes = load_model_from_string(file).graph.node
        classifier = next(node for node in nodes if node.op_type == "TreeEnsembleClassifier")
        if labelled:
            answers["labels"] = lambda frame: run(frame)[0]
    return Case(name, "onnx", file, rows, answers)


def saved(save, **options):
    with tempfile.TemporaryDirectory() as folder:
        save(f"{folder}/model", **options)
        return Path(folder, "model").read_bytes()


def refused(name, model, phrase, extension="onnx"):
    return Case(name, extension, model if isinstance(model, bytes) else model.SerializeToString(), refusal=phrase)


def scikit_learn():
    def convert(model, label, rows=TRAIN, dtype="float32", **options):
        matrix = rows.to_numpy()
        converted = to_onnx(model.fit(matrix, label), matrix[:1].astype(dtype), options=options or None)
        if dtype == "float64":  # skl2onnx declares doubles, which the operator cannot give
            converted.graph.output[0].type.tensor_type.elem_type = TensorProto.FLOAT
        return converted

    small = {"n_estimators": 4, "max_depth": 4, "random_state": 0}
    hist = {"max_iter": 4, "max_leaf_nodes": 12}
    for name, model, label in [
        ("tree", tree.DecisionTreeRegressor(max_depth=5, random_state=0), Y),
        ("tree-classes", tree.DecisionTreeClassifier(max_depth=4, random_state=0), THREE * 10 - 5),
        ("forest-targets", ensemble.RandomForestRegressor(**small), np.c_[Y, -2 * FULL.f1]),
        # Its leaves are pure, so many rows get two votes of four.
        ("forest-ties", ensemble.RandomForestClassifier(4, random_state=0), np.array(["no", "yes"])[TWO]),
        ("extra-trees", ensemble.ExtraTreesClassifier(**small), NAMED),
        ("hist", ensemble.HistGradientBoostingRegressor(**hist), Y),
        ("hist-binary", ensemble.HistGradientBoostingClassifier(**hist), TWO),
        ("hist-classes", ensemble.HistGradientBoostingClassifier(**hist), NAMED),
    ]:
        yield onnx_case(f"skl-{name}", convert(model, label))
    boosting = ensemble.GradientBoostingClassifier
    yield onnx_case("skl-boosting", convert(ensemble.GradientBoostingRegressor(**small), Y, FULL))
    yield onnx_case("skl-boosting-binary", convert(boosting(**small), TWO, FULL, zipmap=False))
    yield onnx_case("skl-boosting-exponential", convert(boosting(loss="exponential", **small), TWO, FULL))
    yield onnx_case(
        "skl-boosting-classes", convert(boosting(**small), THREE, FULL, zipmap=False, output_class_labels=True)
    )
    # For doubles, skl2onnx never returns from a split that parts the missing values from all others.
    yield onnx_case("skl-doubles", convert(ensemble.ExtraTreesRegressor(**small), Y, FULL, "float64"))
    voters = [("a", tree.DecisionTreeRegressor(max_depth=3)), ("b", ensemble.RandomForestRegressor(**small))]
    yield onnx_case("skl-voting", convert(ensemble.VotingRegressor(voters, weights=np.array([1, 3])), Y))

    for dtype in ("float32", "float64"):
        steps = impute.SimpleImputer(), preprocessing.StandardScaler(), preprocessing.MinMaxScaler()
        scaled = make_pipeline(*steps[dtype == "float64" :], ensemble.RandomForestRegressor(**small))
        yield onnx_case(f"skl-scaled-{dtype}", convert(scaled, Y, FULL, dtype))
    frame = with_strings(TRAIN).astype(dict.fromkeys(NUMBERS[:3], "float32"))
    columns = ColumnTransformer(
        [
            ("scaled", preprocessing.RobustScaler(), ["f2", "f0"]),
            ("kept", "passthrough", ["f1"]),
            ("hot", preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["city", "rooms"]),
            ("ordinal", preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), ["zip"]),
        ]
    )
    label = Y + 2 * frame.city.isna() + (frame.rooms == 4) - (frame.city == "Zürich")
    encoded = make_pipeline(columns, ensemble.RandomForestRegressor(4, max_depth=6, random_state=0)).fit(frame, label)
    yield onnx_case("skl-columns", to_onnx(encoded, frame[:1]), with_strings(ROWS))

    yield refused("skl-raw", convert(boosting(**small), TWO, FULL, raw_scores=True), "not probabilities")
    yield refused(
        "skl-linear", convert(linear_model.Ridge(), Y, FULL), "no tree ensemble among its operators ['LinearR"
    )
    normalized = make_pipeline(preprocessing.Normalizer(), tree.DecisionTreeRegressor(max_depth=2))
    yield refused("skl-normalizer", convert(normalized, Y, FULL), "operator 'Normalizer'")


def converted_boosters():
    types = [("input", FloatTensorType([None, 4]))]
    small = {"n_estimators": 4, "max_depth": 4, "n_jobs": 1}
    for name, model, label in [
        ("regression", xgboost.XGBRegressor(**small), Y),
        ("poisson", xgboost.XGBRegressor(objective="count:poisson", **small), abs(Y)),
        ("binary", xgboost.XGBClassifier(**small), TWO),
        ("classes", xgboost.XGBClassifier(**small), THREE),
    ]:
        yield onnx_case(f"onnx-xgb-{name}", onnxmltools.convert_xgboost(model.fit(TRAIN, label), initial_types=types))
    small |= {"verbose": -1, "min_data_per_group": 3, "cat_smooth": 1, "min_child_samples": 5}
    for name, model, label, options in [
        ("categories", lightgbm.LGBMRegressor(**small), Y, {}),
        ("split", lightgbm.LGBMRegressor(objective="poisson", **small), abs(Y), {"split": 3}),
        ("binary", lightgbm.LGBMClassifier(**small), TWO, {"zipmap": False}),
        ("classes", lightgbm.LGBMClassifier(**small), NAMED, {}),
    ]:
        model.fit(TRAIN, label, categorical_feature=[3])
        yield onnx_case(f"onnx-lgb-{name}", onnxmltools.convert_lightgbm(model, initial_types=types, **options))
    model = catboost.CatBoostClassifier(**CATBOOST).fit(TRAIN, TWO)
    yield onnx_case("onnx-catboost", saved(model.save_model, format="onnx"))


def graph(node, version, dtype=TensorProto.FLOAT):
    outputs = [helper.make_empty_tensor_value_info(name) for name in node.output]
    body = helper.make_graph([node], "trees", [helper.make_tensor_value_info("x", dtype, [None, 4])], outputs)
    sets = [helper.make_opsetid("", 20), helper.make_opsetid("ai.onnx.ml", version)]
    return helper.make_model(body, opset_imports=sets, ir_version=10)


def stumps(operator, targets, weights=(-0.5, 0.75), **changes):
    """A stump for each mode and each way for a missing value. Each leaf has a weight for every target."""
    modes = [f"BRANCH_{mode}" for mode in ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ") for _ in range(2)]
    count = len(modes)
    leaves = [(stump, node, target) for stump in range(count) for node in (1, 2) for target in targets]
    prefix, outputs = ("class", ["label", "y"]) if operator == "Classifier" else ("target", ["y"])
    attributes = {
        "nodes_treeids": [stump for stump in range(count) for _ in range(3)],
        "nodes_nodeids": [0, 1, 2] * count,
        "nodes_modes": [each for mode in modes for each in (mode, "LEAF", "LEAF")],
        "nodes_featureids": [stump % 3 if stump < 8 else 3 for stump in range(count) for _ in range(3)],
        "nodes_values": [stump * 0.3 - 1.2 if stump < 8 else stump - 8.0 for stump in range(count) for _ in range(3)],
        "nodes_missing_value_tracks_true": [stump % 2 for stump in range(count) for _ in range(3)],
        "nodes_truenodeids": [1, 0, 0] * count,
        "nodes_falsenodeids": [2, 0, 0] * count,
        f"{prefix}_treeids": [stump for stump, _, _ in leaves],
        f"{prefix}_nodeids": [node for _, node, _ in leaves],
        f"{prefix}_ids": [target for _, _, target in leaves],
        f"{prefix}_weights": [weights[(node + target) % 2] / (stump + target + 2) for stump, node, target in leaves],
    }
    node = helper.make_node(f"TreeEnsemble{operator}", ["x"], outputs, domain="ai.onnx.ml", **attributes | changes)
    return graph(node, 3)


def version_five(dtype, sets=(*range(0, 30, 3), np.nan, 2, 5, 25, np.nan), **changes):
    """Two trees of every mode, whose leaves add to either of two targets."""
    attributes = {
        "n_targets": 2,
        "tree_roots": [0, 4],
        "nodes_modes": numpy_helper.from_array(np.array([0, 6, 1, 6, 2, 3, 4, 5], "uint8")),
        "nodes_featureids": [0, 3, 1, 3, 2, 0, 3, 3],
        "nodes_splits": numpy_helper.from_array(np.array([0.1, 0, -0.3, 0, 0.7, -0.2, 3, 2], dtype)),
        "membership_values": numpy_helper.from_array(np.array(sets, dtype)),
        "nodes_missing_value_tracks_true": [1, 1, 0, 0, 1, 0, 0, 0],
        "nodes_truenodeids": [1, 0, 3, 3, 5, 5, 7, 8],
        "nodes_trueleafs": [0, 1, 0, 1, 0, 1, 1, 1],
        "nodes_falsenodeids": [2, 1, 2, 4, 6, 6, 7, 9],
        "nodes_falseleafs": [0, 1, 1, 1, 0, 1, 0, 1],
        "leaf_targetids": [0, 1] * 5,
        "leaf_weights": numpy_helper.from_array(np.linspace(-1, 2, 10).astype(dtype)),
    }
    node = helper.make_node("TreeEnsemble", ["x"], ["y"], domain="ai.onnx.ml", **attributes | changes)
    return graph(node, 5, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def written_directly():
    one, two = {"n_targets": 1}, {"classlabels_int64s": [3, 8]}
    yield onnx_case("onnx-modes", stumps("Regressor", [0], aggregate_function="AVERAGE", base_values=[0.25], **one))
    yield onnx_case("onnx-logistic", stumps("Regressor", [0, 1], n_targets=2, post_transform="LOGISTIC"))
    # With two scores for two classes, ONNX Runtime's label is not one of them.
    pair = stumps("Classifier", [0, 1], post_transform="SOFTMAX", **two)
    yield onnx_case("onnx-two-scores", pair, labelled=False)
    yield onnx_case("onnx-5-floats", version_five("float32"))
    # ONNX Runtime truncates a fraction before it looks in a set with large members, against the specification.
    large = version_five("float64", (*range(0, 40, 3), np.nan, 2, 5, 35, np.nan), aggregate_function=0)
    yield onnx_case("onnx-5-doubles", large, ROWS.assign(f3=ROWS.f3.round()))
    for name, model, phrase in [
        ("max", stumps("Regressor", [0], aggregate_function="MAX", **one), "aggregate_function 'MAX'"),
        ("5-min", version_five("float32", aggregate_function=2), "aggregate_function 'MIN'"),
        ("probit", stumps("Regressor", [0], post_transform="PROBIT", **one), "post_transform 'PROBIT'"),
        ("5-softmax", version_five("float32", post_transform=1), "SOFTMAX, on which ONNX Runtime departs"),
        ("5-softmax-zero", version_five("float32", post_transform=3), "post_transform 'SOFTMAX_ZERO'"),
        ("one-logistic", stumps("Regressor", [0], post_transform="LOGISTIC", **one), "LOGISTIC for one target"),
        ("two-bases", stumps("Classifier", [0], base_values=[0.1, 0.2], **two), "two classes and 2 base_values"),
        ("positive", stumps("Classifier", [0], (1, 2), post_transform="LOGISTIC", **two), "no negative leaf"),
        ("fraction", stumps("Regressor", [0], nodes_values=[0.5] * 36, **one), "whether 'f3' equals 0.5"),
        ("mixed", stumps("Regressor", [0], nodes_featureids=[1] * 36, **one), "both tests 'f1' for equality"),
        ("cycle", stumps("Regressor", [0], nodes_falsenodeids=[0] * 36, **one), "a cycle"),
    ]:
        yield refused(f"onnx-{name}", model, phrase)


CATBOOST = {"iterations": 5, "depth": 4, "thread_count": 1, "verbose": 0, "allow_writing_files": False}


def catboost_cases(name, model):
    classifies = isinstance(model, catboost.CatBoostClassifier)
    several_labels = model.get_params().get("loss_function") == "MultiLogloss"

    def expected(frame):
        if not classifies:
            return model.predict(frame)
        return (
            model.predict_proba(frame)[:, 1:]
            if len(model.classes_) == 2 and not several_labels
            else model.predict_proba(frame)
        )

    answers = {
        "expected": expected,
        "margin": lambda frame: catboost.CatBoost.predict(model, frame, "RawFormulaVal"),
    }
    if classifies and not several_labels:
        answers["labels"] = model.predict
    # CatBoost has no SHAP values of a scaled model, and those of some non-symmetric trees do not sum to the margin.
    if model.get_scale_and_bias()[0] == 1 and "grow_policy" not in model.get_params():
        answers["contribs"] = lambda frame: model.get_feature_importance(catboost.Pool(frame), type="ShapValues")
    for extension in ("cbm", "json"):
        yield Case(f"cat-{name}-{extension}", extension, saved(model.save_model, format=extension), ROWS, answers)


def catboosts():
    regressor, classifier = catboost.CatBoostRegressor, catboost.CatBoostClassifier
    scaled = regressor(**CATBOOST, nan_mode="Max").fit(TRAIN, Y)
    scaled.set_scale_and_bias(0.3, [-2.0])
    cautious = classifier(**CATBOOST).fit(TRAIN, np.array(["no", "yes"])[TWO])
    cautious.set_probability_threshold(0.4)
    for name, model in [
        ("regression", regressor(**CATBOOST).fit(TRAIN.to_numpy(), Y)),
        ("scaled", scaled),
        ("poisson", regressor(**CATBOOST, loss_function="Poisson", grow_policy="Lossguide").fit(TRAIN, abs(Y))),
        ("targets", regressor(**CATBOOST, loss_function="MultiRMSE").fit(TRAIN, np.c_[Y, FULL.f1 + 5])),
        ("binary", cautious),
        ("booleans", classifier(**CATBOOST, grow_policy="Depthwise", nan_mode="Max").fit(TRAIN, TWO == 1)),
        ("classes", classifier(**CATBOOST, class_names=["mid", "höch", "low"]).fit(TRAIN, NAMED)),
        ("classes-deep", classifier(**CATBOOST, grow_policy="Lossguide").fit(TRAIN, THREE * 2.5)),
        ("one-vs-all", classifier(**CATBOOST, loss_function="MultiClassOneVsAll").fit(TRAIN, THREE + 7)),
        ("labels", classifier(**CATBOOST, loss_function="MultiLogloss").fit(TRAIN, np.c_[TWO, THREE == 1])),
    ]:
        yield from catboost_cases(name, model)

    words = TRAIN.assign(note=np.array(["a fine day", "rain all day", "fine rain"])[THREE]).head(60)
    vectors = TRAIN.assign(place=list(FULL.to_numpy())).head(60)
    for name, model, phrase in [
        ("categorical", classifier(**CATBOOST, cat_features=["note"]).fit(words, TWO[:60]), "categorical features"),
        ("text", classifier(**CATBOOST, text_features=["note"]).fit(words, TWO[:60]), "text features"),
        ("embedding", classifier(**CATBOOST, embedding_features=["place"]).fit(vectors, TWO[:60]), "embedding feat"),
        ("variance", regressor(**CATBOOST, loss_function="RMSEWithUncertainty").fit(TRAIN, Y), "'RMSEWithUncertainty'"),
    ]:
        # CatBoost writes no JSON of text and embedding features.
        for extension in ("cbm",) if name in ("text", "embedding") else ("cbm", "json"):
            yield refused(f"cat-{name}-{extension}", saved(model.save_model, format=extension), phrase, extension)


def linear_trees():
    def case(name, label, **params):
        params |= {"linear_tree": True, "num_leaves": 6, "min_data_per_group": 3, "num_threads": 1, "verbose": -1}
        model = lightgbm.train(params, lightgbm.Dataset(TRAIN, label, categorical_feature=[3]), 5)
        answers = {"expected": model.predict, "margin": lambda frame: model.predict(frame, raw_score=True)}
        file = model.model_to_string().encode()
        return Case(f"linear-{name}", "txt", file, ROWS, answers, lambda frame: model.predict(frame, pred_leaf=True))

    yield case("regression", Y)
    yield case("binary", TWO, objective="binary", boosting="dart")
    yield case("classes", THREE, objective="multiclass", num_class=3)


FAMILIES = [scikit_learn, converted_boosters, written_directly, catboosts, linear_trees]


def files(case) -> Iterator[tuple[str, bytes | str]]:
    yield f"model.{case.extension}", case.file
    if case.refusal:
        yield "refusal.txt", case.refusal
        return
    rows = case.probes(count=40, edges=4)
    yield "input.csv", rows.to_csv(index=False)
    for kind, answer in case.answers.items():
        values = pd.DataFrame(np.reshape(answer(rows), (len(rows), -1)))
        yield f"{kind}.csv", values.to_csv(index=False, float_format="%.14g")


if __name__ == "__main__":
    target = Path(__file__).parents[1] / "resources/forest/foreign-models.zip"
    with zipfile.ZipFile(target, "w") as archive:
        for case in (case for family in FAMILIES for case in family()):
            for name, content in files(case):
                archive.writestr(zipfile.ZipInfo(f"{case.name}/{name}"), content, zipfile.ZIP_DEFLATED)
