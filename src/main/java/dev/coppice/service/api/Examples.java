package dev.coppice.service.api;

/** The bodies that Swagger UI offers. They use the demo's dataset {@code taxi} and its model {@code fare}, and replace neither. */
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
            {"type": "train", "dataset": "taxi", "model": "fare", "label": "fare_amount",
             "steps": [{"filter": "fare_amount > 0"}, {"derive": {"shared": "passenger_count > 1"}}],
             "features": ["trip_distance", "shared", "rate_code"], "params": {"max_depth": 3}, "rounds": 20,
             "validation": {"fraction": 0.1}}""";

    public static final String SCORE = """
            {"type": "score", "dataset": "taxi", "model": "fare", "keep": ["fare_amount"], "output": {"dataset": "scored-trips"}}""";

    public static final String TRANSFORM = """
            {"type": "transform", "dataset": "taxi", "savePipeline": "trip-features",
             "steps": [{"categorify": {"columns": ["rate_code"]}}, {"normalize": {"columns": ["trip_distance"]}},
                       {"sort": ["fare_amount"]}],
             "output": {"dataset": "trips-prepared"}}""";

    public static final String PROFILE = """
            {"type": "profile", "dataset": "taxi", "quantiles": [0.5, 0.9], "bins": 5}""";

    public static final String EVALUATE = """
            {"type": "evaluate", "dataset": "taxi", "models": ["fare@1", "fare@latest"], "segments": ["rate_code"],
             "partialDependence": {"features": ["trip_distance"]}}""";

    public static final String BASELINE = """
            {"type": "baseline", "dataset": "taxi", "model": "fare"}""";

    public static final String TUNE = """
            {"type": "tune", "trials": 4, "metric": "mae",
             "train": {"dataset": "taxi", "model": "tuned-fare", "label": "fare_amount", "rounds": 30,
                       "steps": [{"sample": {"fraction": 0.02}}], "features": ["trip_distance", "rate_code"]},
             "space": {"max_depth": {"min": 1, "max": 4}, "eta": {"min": 0.05, "max": 0.5, "scale": "log"}}}""";

    public static final String SWEEP = """
            {"type": "sweep", "workerCounts": [1], "samples": 2,
             "train": {"dataset": "taxi", "model": "fare", "label": "fare_amount", "features": ["trip_distance"], "rounds": 20}}""";

    public static final String ALL_REDUCE = """
            {"type": "allReduce", "workers": 2, "bytes": [8, 1048576]}""";

    public static final String ROWS = """
            {"rows": [{"pickup_datetime": "2016-01-29 09:20:43", "dropoff_datetime": "2016-01-29 09:34:10",
                       "passenger_count": 1, "trip_distance": 2.6, "rate_code": 1,
                       "pickup_longitude": -73.9774, "pickup_latitude": 40.7533,
                       "dropoff_longitude": -74.0016, "dropoff_latitude": 40.7295}]}""";

    public static final String COLUMNS = """
            {"columns": ["pickup_datetime", "dropoff_datetime", "passenger_count", "trip_distance", "rate_code",
                         "pickup_longitude", "pickup_latitude", "dropoff_longitude", "dropoff_latitude"],
             "data": [["2016-01-29 09:20:43", "2016-01-29 09:34:10", 1, 2.6, 1, -73.9774, 40.7533, -74.0016, 40.7295],
                      ["2016-01-29 17:02:00", "2016-01-29 17:58:30", null, 17.4, 2, -73.9857, 40.7484, -73.78, 40.64]]}""";

    public static final String CSV_ROWS = """
            pickup_datetime,dropoff_datetime,passenger_count,trip_distance,rate_code,pickup_longitude,pickup_latitude,dropoff_longitude,dropoff_latitude
            2016-01-29 09:20:43,2016-01-29 09:34:10,1,2.6,1,-73.9774,40.7533,-74.0016,40.7295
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
            {"inputs": [{"name": "pickup_datetime", "shape": [1, 1], "datatype": "BYTES", "data": ["2016-01-29 09:20:43"]},
                        {"name": "dropoff_datetime", "shape": [1, 1], "datatype": "BYTES", "data": ["2016-01-29 09:34:10"]},
                        {"name": "passenger_count", "shape": [1, 1], "datatype": "INT64", "data": [1]},
                        {"name": "trip_distance", "shape": [1, 1], "datatype": "FP64", "data": [2.6]},
                        {"name": "rate_code", "shape": [1, 1], "datatype": "INT64", "data": [1]},
                        {"name": "pickup_longitude", "shape": [1, 1], "datatype": "FP64", "data": [-73.9774]},
                        {"name": "pickup_latitude", "shape": [1, 1], "datatype": "FP64", "data": [40.7533]},
                        {"name": "dropoff_longitude", "shape": [1, 1], "datatype": "FP64", "data": [-74.0016]},
                        {"name": "dropoff_latitude", "shape": [1, 1], "datatype": "FP64", "data": [40.7295]}]}""";

    private Examples() {}
}
