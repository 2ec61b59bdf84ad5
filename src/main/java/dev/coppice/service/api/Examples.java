package dev.coppice.service.api;

/** The bodies that Swagger UI offers. Together they make a tour, which a test takes. */
public final class Examples {
    public static final String TRIPS = """
            distance,passengers,vendor,fare
            0.8,1,CMT,5.5
            1.4,2,VTS,7.5
            2.1,1,CMT,9.5
            2.9,3,VTS,12
            3.5,1,VTS,13.5
            4.4,2,CMT,16
            5.2,1,CMT,18.5
            6.8,4,VTS,23
            8.1,1,VTS,26.5
            9.7,2,CMT,31
            12.6,1,VTS,39.5
            17.3,2,CMT,52
            """;

    public static final String REGISTER = """
            {"uris": ["file:///srv/taxi/*.csv"], "rename": {"tpep_pickup_datetime": "pickup_datetime"}}""";

    public static final String TRAIN = """
            {"type": "train", "dataset": "trips", "model": "fare", "label": "fare",
             "steps": [{"filter": "fare > 0"}, {"derive": {"shared": "passengers > 1"}}],
             "features": ["distance", "shared", "vendor"], "params": {"max_depth": 3}, "rounds": 20,
             "validation": {"where": "passengers = 3"}}""";

    public static final String SCORE = """
            {"type": "score", "dataset": "trips", "model": "fare", "keep": ["vendor"], "output": {"dataset": "scored-trips"}}""";

    public static final String TRANSFORM = """
            {"type": "transform", "dataset": "trips", "savePipeline": "trip-features",
             "steps": [{"categorify": {"columns": ["vendor"]}}, {"normalize": {"columns": ["distance"]}},
                       {"sort": ["fare"]}],
             "output": {"dataset": "trips-prepared"}}""";

    public static final String PROFILE = """
            {"type": "profile", "dataset": "trips", "quantiles": [0.5, 0.9], "bins": 5}""";

    public static final String EVALUATE = """
            {"type": "evaluate", "dataset": "trips", "models": ["fare@1", "fare"], "segments": ["vendor"],
             "partialDependence": {"features": ["distance", "vendor"]}}""";

    public static final String BASELINE = """
            {"type": "baseline", "dataset": "trips", "model": "fare"}""";

    public static final String TUNE = """
            {"type": "tune", "trials": 4, "metric": "mae",
             "train": {"dataset": "trips", "model": "tuned-fare", "label": "fare", "rounds": 30,
                       "validation": {"where": "passengers = 2"}},
             "space": {"max_depth": {"min": 1, "max": 4}, "eta": {"min": 0.05, "max": 0.5, "scale": "log"}}}""";

    public static final String SWEEP = """
            {"type": "sweep", "workerCounts": [1], "samples": 2,
             "train": {"dataset": "trips", "model": "fare", "label": "fare", "rounds": 20}}""";

    public static final String ALL_REDUCE = """
            {"type": "allReduce", "workers": 2, "bytes": [8, 1048576]}""";

    public static final String ROWS = """
            {"rows": [{"distance": 3.2, "passengers": 1, "vendor": "CMT"}]}""";

    public static final String COLUMNS = """
            {"columns": ["distance", "passengers", "vendor"], "data": [[3.2, 1, "CMT"], [11, 2, null]]}""";

    public static final String CSV_ROWS = """
            distance,passengers,vendor
            3.2,1,CMT
            """;

    public static final String ALIAS = """
            {"version": 1}""";

    public static final String SHADOW = """
            {"version": 1, "shadow": {"version": 2}}""";

    public static final String CANARY = """
            {"version": 1, "canary": {"version": 2, "percent": 10}}""";

    public static final String IMPORT_URI = """
            {"uri": "file:///srv/models/fare.txt"}""";

    public static final String LIGHTGBM = """
            tree
            version=v4
            num_class=1
            num_tree_per_iteration=1
            label_index=0
            max_feature_idx=0
            objective=regression
            feature_names=distance
            feature_infos=[0:20]

            Tree=0
            num_leaves=2
            num_cat=0
            split_feature=0
            threshold=5
            decision_type=2
            left_child=-1
            right_child=-2
            leaf_value=10.5 31.75
            leaf_count=6 6
            internal_count=12
            shrinkage=1

            end of trees
            """;

    public static final String INFER = """
            {"inputs": [{"name": "distance", "shape": [2, 1], "datatype": "FP64", "data": [3.2, 11]},
                        {"name": "passengers", "shape": [2, 1], "datatype": "INT64", "data": [1, 2]},
                        {"name": "vendor", "shape": [2, 1], "datatype": "BYTES", "data": ["CMT", "VTS"]}]}""";

    private Examples() {}
}
