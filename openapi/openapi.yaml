---
openapi: 3.1.0
tags:
- name: Access
- name: Cluster
- name: Datasets
- name: Jobs
- name: Lineage
- name: Models
- name: Open Inference Protocol
- name: Pipelines
- name: Prediction logs
- name: Predictions
- name: Schedules
- name: Webhooks
components:
  schemas:
    Algorithm:
      type: string
      enum:
      - xgboost
      - randomForest
      - kmeans
    AliasRequest:
      type: object
      properties:
        version:
          type: integer
          format: int32
        canary:
          $ref: "#/components/schemas/Canary"
        shadow:
          $ref: "#/components/schemas/Shadow"
        allowNewInputs:
          type: boolean
        allowNewOutputs:
          type: boolean
    AliasView:
      type: object
      properties:
        model:
          type: string
        alias:
          type: string
        version:
          type: integer
          format: int32
        canary:
          $ref: "#/components/schemas/Canary"
        shadow:
          $ref: "#/components/schemas/Shadow"
        move:
          type: integer
          format: int64
        movedAt:
          $ref: "#/components/schemas/Instant"
        rollbackVersion:
          type: integer
          format: int32
        log:
          type: string
        warnings:
          type: array
          items:
            type: string
    AllReduceRequest:
      type: object
      properties:
        type:
          type: string
        workers:
          type: integer
          format: int32
        bytes:
          type: array
          items:
            type: integer
            format: int32
        device:
          $ref: "#/components/schemas/Device"
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    AllReduceResult:
      type: object
      properties:
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        hosts:
          type: array
          items:
            type: string
        timings:
          type: array
          items:
            $ref: "#/components/schemas/MessageTiming"
        warnings:
          type: array
          items:
            type: string
    Artifact:
      type: object
      properties:
        id:
          type: string
        kind:
          type: string
        name:
          type: string
        version:
          type: integer
          format: int64
        state:
          $ref: "#/components/schemas/ArtifactState"
        origin:
          $ref: "#/components/schemas/ArtifactOrigin"
        job:
          type: string
        caller:
          type: string
        createdAt:
          $ref: "#/components/schemas/Instant"
        endedAt:
          $ref: "#/components/schemas/Instant"
        format:
          type: string
        rows:
          type: integer
          format: int64
        data:
          $ref: "#/components/schemas/Data"
    ArtifactOrigin:
      type: string
      enum:
      - upload
      - uris
      - job
      - log
      - import
      - unknown
    ArtifactState:
      type: string
      enum:
      - present
      - replaced
      - deleted
      - unknown
    AtThreshold:
      type: object
      properties:
        threshold:
          type: number
          format: double
        precision:
          type: number
          format: double
        recall:
          type: number
          format: double
        f1:
          type: number
          format: double
        falsePositiveRate:
          type: number
          format: double
    BadRows:
      type: object
      properties:
        count:
          type: integer
          format: int64
        samples:
          type: array
          items:
            $ref: "#/components/schemas/Sample"
    Band:
      type: object
      properties:
        upTo:
          type: number
          format: double
        lower:
          type: number
          format: double
        upper:
          type: number
          format: double
    BaselineRequest:
      type: object
      properties:
        type:
          type: string
        dataset:
          type: string
        model:
          type: string
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    BaselineResult:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        dataset:
          type: string
        sampledRows:
          type: integer
          format: int64
        badRows:
          $ref: "#/components/schemas/BadRows"
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        seconds:
          $ref: "#/components/schemas/Seconds1"
        warnings:
          type: array
          items:
            type: string
    BaselineSource:
      type: object
      properties:
        job:
          type: string
        dataset:
          type: string
    Calibration:
      type: object
      properties:
        slope:
          type: number
          format: double
        intercepts:
          type: array
          items:
            type: number
            format: double
    CalibrationBin:
      type: object
      properties:
        from:
          type: number
          format: double
        to:
          type: number
          format: double
        rows:
          type: integer
          format: int64
        predicted:
          type: number
          format: double
        observed:
          type: number
          format: double
    CalibrationReport:
      type: object
      properties:
        predicted:
          type: number
          format: double
        observed:
          type: number
          format: double
        error:
          type: number
          format: double
        bins:
          type: array
          items:
            $ref: "#/components/schemas/CalibrationBin"
    CallerView:
      type: object
      properties:
        name:
          type: string
        displayName:
          type: string
        role:
          type: string
          enum:
          - predict
          - read
          - write
          - admin
    Canary:
      type: object
      properties:
        version:
          type: integer
          format: int32
        percent:
          type: number
          format: double
        rule:
          $ref: "#/components/schemas/CanaryRule"
    CanaryRule:
      type: object
      properties:
        metric:
          type: string
        maxRegression:
          type: number
          format: double
        maxErrorIncrease:
          type: number
          format: double
        slowMs:
          type: number
          format: double
        maxSlowIncrease:
          type: number
          format: double
        confidence:
          type: number
          format: double
        promote:
          type: boolean
        promoteAfterMinutes:
          type: number
          format: double
    Card:
      type: object
      properties:
        uuid:
          type: string
        name:
          type: string
        memoryBytes:
          type: integer
          format: int64
    Cause:
      type: string
      enum:
      - earlier
      - first
      - request
      - job
      - rollback
      - rule
    Change:
      type: object
      properties:
        id:
          type: integer
          format: int64
        at:
          $ref: "#/components/schemas/Instant"
        caller:
          type: string
        action:
          type: string
        name:
          type: string
        job:
          type: string
        details:
          type: object
          additionalProperties: {}
    ChangeRetention:
      type: object
      properties:
        olderThanDays:
          type: integer
          format: int32
    ChosenRecipe:
      type: object
      properties:
        folds:
          type: integer
          format: int32
        outOfFold:
          type: boolean
        members:
          type: array
          items:
            $ref: "#/components/schemas/Member"
    ClassReport:
      type: object
      properties:
        classes:
          type: array
          items:
            type: string
        confusion:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
        perClass:
          type: array
          items:
            $ref: "#/components/schemas/OneClass"
        thresholds:
          type: array
          items:
            $ref: "#/components/schemas/AtThreshold"
    ClassWeights:
      oneOf:
      - type: string
        enum:
        - balanced
      - type: object
        additionalProperties:
          type: number
          format: double
    CodeView:
      type: object
      properties:
        code:
          type: integer
          format: int32
        value:
          type: string
    Column:
      type: object
      properties:
        name:
          type: string
        type:
          $ref: "#/components/schemas/ColumnType"
    ColumnDrift:
      type: object
      properties:
        name:
          type: string
        kind:
          $ref: "#/components/schemas/ColumnKind"
        status:
          $ref: "#/components/schemas/DriftStatus"
        psi:
          type: number
          format: double
        threshold:
          type: number
          format: double
        missing:
          $ref: "#/components/schemas/Rate"
        unseen:
          $ref: "#/components/schemas/Rate"
        bins:
          type: array
          items:
            $ref: "#/components/schemas/DriftBin"
    ColumnKind:
      type: string
      enum:
      - number
      - category
    ColumnProfile:
      type: object
      properties:
        name:
          type: string
        type:
          $ref: "#/components/schemas/ColumnType"
        count:
          type: integer
          format: int64
        nulls:
          type: integer
          format: int64
        infinite:
          type: integer
          format: int64
        min: {}
        max: {}
        mean: {}
        deviation:
          type: number
          format: double
        quantiles:
          type: object
          additionalProperties: {}
        distinct:
          type: integer
          format: int64
        top:
          type: array
          items:
            $ref: "#/components/schemas/Frequent"
        histogram:
          $ref: "#/components/schemas/Histogram"
        approximate:
          type: array
          items:
            type: string
    ColumnType:
      type: string
      enum:
      - boolean
      - integer
      - double
      - string
      - timestamp
      - unsupported
    CrossValidation:
      type: object
      properties:
        metrics:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/Spread"
        folds:
          type: array
          items:
            $ref: "#/components/schemas/Fold"
    CsvOptions:
      type: object
      properties:
        delimiter:
          type: string
        header:
          type: boolean
        columns:
          type: array
          items:
            type: string
        nullValues:
          type: array
          items:
            type: string
        onBadRow:
          $ref: "#/components/schemas/OnBadRow"
        encoding:
          type: string
        quote:
          type: string
        skipLines:
          type: integer
          format: int32
        decimal:
          type: string
        thousands:
          type: string
        dateFormat:
          type: string
        padShortRows:
          type: boolean
        footerLines:
          type: integer
          format: int32
    Data:
      type: object
      properties:
        files:
          type: integer
          format: int32
        bytes:
          type: integer
          format: int64
        firstFiles:
          type: array
          items:
            $ref: "#/components/schemas/Location"
        fingerprint:
          type: string
    DatasetRequest:
      type: object
      properties:
        uris:
          type: array
          items:
            type: string
        connection:
          type: string
        account:
          type: string
        rename:
          type: object
          additionalProperties:
            type: string
        types:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/ColumnType"
        csv:
          $ref: "#/components/schemas/CsvOptions"
        replace:
          type: boolean
        delta:
          $ref: "#/components/schemas/DeltaOptions"
    DatasetView:
      type: object
      properties:
        name:
          type: string
        format:
          $ref: "#/components/schemas/FileFormat"
        files:
          type: integer
          format: int32
        bytes:
          type: integer
          format: int64
        rows:
          type: integer
          format: int64
        rowsExact:
          type: boolean
        columns:
          type: array
          items:
            $ref: "#/components/schemas/Column"
        warnings:
          type: array
          items:
            type: string
        deltaVersion:
          type: integer
          format: int64
        origin:
          type: string
        updatedAt:
          $ref: "#/components/schemas/Instant"
    DeltaOptions:
      type: object
      properties:
        version:
          type: integer
          format: int64
        timestamp:
          type: string
    DependenceCurve:
      type: object
      properties:
        feature:
          type: string
        rows:
          type: integer
          format: int32
        otherCategories:
          type: integer
          format: int32
        points:
          type: array
          items:
            $ref: "#/components/schemas/DependencePoint"
    DependencePoint:
      type: object
      properties:
        value:
          type: number
          format: double
        category:
          type: string
        mean:
          type: array
          items:
            type: number
            format: double
    Device:
      type: string
      enum:
      - auto
      - cuda
      - cpu
    Devices:
      type: object
      properties:
        etl:
          $ref: "#/components/schemas/Device"
        train:
          $ref: "#/components/schemas/Device"
        predict:
          $ref: "#/components/schemas/Device"
    Dimension:
      type: object
      properties:
        values:
          type: array
          items: {}
        min:
          type: number
          format: double
        max:
          type: number
          format: double
        scale:
          $ref: "#/components/schemas/Scale"
    DriftAlert:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        reportedAt:
          $ref: "#/components/schemas/Instant"
        features:
          type: array
          items:
            type: string
    DriftBin:
      type: object
      properties:
        label:
          type: string
        from:
          type: number
          format: float
        to:
          type: number
          format: float
        training:
          type: number
          format: double
        recent:
          type: number
          format: double
    DriftStatus:
      type: string
      enum:
      - stable
      - drifted
      - tooFewRows
      - noBaseline
    DriftView:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        status:
          $ref: "#/components/schemas/DriftStatus"
        detail:
          type: string
        window:
          $ref: "#/components/schemas/Window"
        since:
          $ref: "#/components/schemas/Instant"
        rows:
          type: integer
          format: int64
        sampledRows:
          type: integer
          format: int64
        minRows:
          type: integer
          format: int32
        drifted:
          type: array
          items:
            type: string
        features:
          type: array
          items:
            $ref: "#/components/schemas/ColumnDrift"
        prediction:
          $ref: "#/components/schemas/ColumnDrift"
        baseline:
          $ref: "#/components/schemas/BaselineSource"
    DroppedRows:
      type: object
      properties:
        step:
          type: integer
          format: int32
        type:
          type: string
        rows:
          type: integer
          format: int64
    DryRunView:
      type: object
      properties:
        checked:
          type: boolean
        training:
          $ref: "#/components/schemas/PlannedFeatures"
    Estimate:
      type: object
      properties:
        mean:
          type: number
          format: double
        low:
          type: number
          format: double
        high:
          type: number
          format: double
        speedUp:
          type: number
          format: double
        efficiency:
          type: number
          format: double
    EvaluateRequest:
      type: object
      properties:
        type:
          type: string
        dataset:
          type: string
        models:
          type: array
          items:
            type: string
        label:
          type: string
        metrics:
          type: array
          items:
            type: string
        segments:
          type: array
          items:
            type: string
        partialDependence:
          $ref: "#/components/schemas/PartialDependenceRequest"
        shap:
          $ref: "#/components/schemas/ShapRequest"
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    EvaluateResult:
      type: object
      properties:
        dataset:
          type: string
        label:
          type: string
        classes:
          type: array
          items:
            type: string
        rows:
          $ref: "#/components/schemas/EvaluatedRows"
        badRows:
          $ref: "#/components/schemas/BadRows"
        textRows:
          $ref: "#/components/schemas/TextRows"
        confidence:
          type: number
          format: double
        versions:
          type: array
          items:
            $ref: "#/components/schemas/VersionEvaluation"
        segments:
          type: array
          items:
            $ref: "#/components/schemas/SegmentEvaluation"
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        seconds:
          $ref: "#/components/schemas/Seconds1"
        warnings:
          type: array
          items:
            type: string
    EvaluatedRows:
      type: object
      properties:
        read:
          type: integer
          format: int64
        measured:
          type: integer
          format: int64
        missingLabel:
          type: integer
          format: int64
        missingPrediction:
          type: integer
          format: int64
    Explain:
      oneOf:
      - type: boolean
      - type: object
        required:
        - top
        properties:
          top:
            type: integer
            format: int32
            minimum: 1
      description: '`true` writes every feature''s SHAP value and the bias; `top`
        writes so many of each row''s strongest reasons'
    Explanations:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        ids:
          type: array
          items: {}
          description: "With `id`: that column's values, as they were sent"
        features:
          type: array
          items:
            type: string
          description: Without `top`
        contributions:
          type: array
          items:
            type: array
            items: {}
          description: "Without `top`: a list a row with the bias last, or a list\
            \ of those for several outputs"
        reasons:
          type: array
          items:
            type: array
            items: {}
          description: "With `top`: a list a row of `feature` and `contribution`,\
            \ the strongest first. For a multiclass model they are those of the predicted\
            \ class; other models with several outputs have a list of such lists"
        labels:
          type: array
          items: {}
          description: "With `top`, for a multiclass model: each row's predicted class,\
            \ or for an imported model its number"
    ExportRequest:
      type: object
      properties:
        uri:
          type: string
        connection:
          type: string
        format:
          type: string
        pipeline:
          type: boolean
        overwrite:
          type: boolean
    Exported:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        uri:
          type: string
        bytes:
          type: integer
          format: int64
    Failure:
      type: object
      properties:
        schedule:
          type: string
        model:
          type: string
        alias:
          type: string
        detail:
          type: string
    Feature:
      type: object
      properties:
        name:
          type: string
        type:
          $ref: "#/components/schemas/ColumnType"
        categories:
          type: array
          items:
            type: string
        retired:
          type: array
          items:
            type: string
    FileFormat:
      type: string
      enum:
      - csv
      - parquet
      - jsonl
      - arrow
    Fold:
      type: object
      properties:
        trainRows:
          type: integer
          format: int64
        validationRows:
          type: integer
          format: int64
        rounds:
          type: integer
          format: int32
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
    FoundDialect:
      type: object
      properties:
        delimiter:
          type: string
        quote:
          type: string
        header:
          type: boolean
        skipLines:
          type: integer
          format: int32
        encoding:
          type: string
    Frequent:
      type: object
      properties:
        value: {}
        count:
          type: integer
          format: int64
    Hardware:
      type: object
      properties:
        host:
          type: string
        processor:
          type: string
        cores:
          type: integer
          format: int32
        memoryBytes:
          type: integer
          format: int64
        gpu:
          type: string
        rows:
          type: integer
          format: int64
    Histogram:
      type: object
      properties:
        edges:
          type: array
          items: {}
        counts:
          type: array
          items:
            type: integer
            format: int64
    ImportRequest:
      type: object
      properties:
        uri:
          type: string
        connection:
          type: string
        account:
          type: string
    Importance:
      type: object
      properties:
        feature:
          type: string
        gain:
          type: number
          format: double
        splits:
          type: integer
          format: int64
        meanAbsShap:
          type: number
          format: double
    Instant:
      type: string
      format: date-time
      examples:
      - 2022-03-10T16:15:50Z
    Intervals:
      type: object
      properties:
        coverage:
          type: number
          format: double
    JobEvent:
      type: object
      properties:
        phase:
          type: string
        progress:
          type: number
          format: double
        round:
          type: integer
          format: int32
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
    JobOutput:
      type: object
      properties:
        dataset:
          type: string
        uri:
          type: string
        connection:
          type: string
        perFile:
          type: boolean
        replace:
          type: boolean
        format:
          $ref: "#/components/schemas/OutputFormat"
    JobRetention:
      type: object
      properties:
        olderThanDays:
          type: integer
          format: int32
        keepLast:
          type: integer
          format: int32
    JobState:
      type: string
      enum:
      - queued
      - running
      - succeeded
      - failed
      - cancelled
    JobView:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
        state:
          $ref: "#/components/schemas/JobState"
        progress:
          type: number
          format: double
        phase:
          type: string
        waitingFor:
          $ref: "#/components/schemas/WaitingFor"
        priority:
          type: integer
          format: int32
        after:
          type: array
          items:
            type: string
        attempts:
          type: integer
          format: int32
        error:
          $ref: "#/components/schemas/Problem"
        result:
          anyOf:
          - $ref: "#/components/schemas/TrainResult"
          - $ref: "#/components/schemas/ScoreResult"
          - $ref: "#/components/schemas/TransformResult"
          - $ref: "#/components/schemas/ProfileResult"
          - $ref: "#/components/schemas/TuneResult"
          - $ref: "#/components/schemas/SweepResult"
          - $ref: "#/components/schemas/EvaluateResult"
          - $ref: "#/components/schemas/BaselineResult"
          - $ref: "#/components/schemas/AllReduceResult"
        tags:
          type: object
          additionalProperties:
            type: string
        caller:
          type: string
        request:
          $ref: "#/components/schemas/JobRequest"
        pinned:
          $ref: "#/components/schemas/Pinned"
        createdAt:
          $ref: "#/components/schemas/Instant"
        startedAt:
          $ref: "#/components/schemas/Instant"
        finishedAt:
          $ref: "#/components/schemas/Instant"
    KeptItem:
      type: object
      properties:
        version:
          type: string
        job:
          type: string
        reason:
          type: string
    LabelsTaken:
      type: object
      properties:
        labels:
          type: integer
          format: int64
    Latency:
      type: object
      properties:
        mean:
          type: number
          format: double
        p50:
          type: number
          format: double
        p99:
          type: number
          format: double
    LeftOutColumn:
      type: object
      properties:
        name:
          type: string
        type:
          $ref: "#/components/schemas/ColumnType"
        cause:
          type: string
        reason:
          type: string
    LiftCurve:
      type: object
      properties:
        label:
          type: string
        points:
          type: array
          items:
            $ref: "#/components/schemas/LiftPoint"
    LiftPoint:
      type: object
      properties:
        top:
          type: number
          format: double
        precision:
          type: number
          format: double
        recall:
          type: number
          format: double
        lift:
          type: number
          format: double
    Lineage:
      type: object
      properties:
        roots:
          type: array
          items:
            type: string
        jobs:
          type: array
          items:
            $ref: "#/components/schemas/LineageJob"
        artifacts:
          type: array
          items:
            $ref: "#/components/schemas/Artifact"
        truncated:
          type: boolean
    LineageInput:
      type: object
      properties:
        artifact:
          type: string
        role:
          type: string
    LineageJob:
      type: object
      properties:
        id:
          type: string
        type:
          type: string
        caller:
          type: string
        deleted:
          type: boolean
        createdAt:
          $ref: "#/components/schemas/Instant"
        finishedAt:
          $ref: "#/components/schemas/Instant"
        inputs:
          type: array
          items:
            $ref: "#/components/schemas/LineageInput"
        outputs:
          type: array
          items:
            type: string
    LiveAlias:
      type: object
      properties:
        model:
          type: string
        alias:
          type: string
        version:
          type: integer
          format: int32
        canary:
          $ref: "#/components/schemas/Canary"
        shadow:
          $ref: "#/components/schemas/Shadow"
        movedAt:
          $ref: "#/components/schemas/Instant"
        requests:
          type: integer
          format: int64
        errors:
          type: integer
          format: int64
    Location:
      type: string
    LogRequest:
      type: object
      properties:
        percent:
          type: number
          format: double
        retentionDays:
          type: number
          format: double
        id:
          type: string
        label:
          type: string
        dataset:
          type: string
        explanations:
          type: boolean
    LogView:
      type: object
      properties:
        model:
          type: string
        alias:
          type: string
        dataset:
          type: string
        percent:
          type: number
          format: double
        retentionDays:
          type: number
          format: double
        id:
          type: string
        label:
          type: string
        explanations:
          type: boolean
        rows:
          type: integer
          format: int64
        labelledRows:
          type: integer
          format: int64
        labels:
          type: integer
          format: int64
        pendingRows:
          type: integer
          format: int64
        pendingLabels:
          type: integer
          format: int64
        loggedRows:
          type: integer
          format: int64
        droppedRows:
          type: integer
          format: int64
        lastError:
          type: string
        warnings:
          type: array
          items:
            type: string
    MachineState:
      type: string
      enum:
      - queued
      - starting
      - idle
      - busy
      - failed
      - leaving
    MachineStatus:
      type: object
      properties:
        name:
          type: string
        state:
          $ref: "#/components/schemas/MachineState"
        detail:
          type: string
    Member:
      type: object
      properties:
        params:
          type: object
          additionalProperties: {}
        rounds:
          type: integer
          format: int32
        weight:
          type: number
          format: double
        loss:
          type: number
          format: double
    MessageTiming:
      type: object
      properties:
        bytes:
          type: integer
          format: int32
        seconds:
          type: number
          format: double
        busBytesPerSecond:
          type: number
          format: double
    MetricDifference:
      type: object
      properties:
        difference:
          type: number
          format: double
        low:
          type: number
          format: double
        high:
          type: number
          format: double
    ModelConfig:
      type: object
      properties:
        name:
          type: string
        platform:
          type: string
        backend:
          type: string
        max_batch_size:
          type: integer
          format: int32
        input:
          type: array
          items:
            $ref: "#/components/schemas/TensorConfig"
        output:
          type: array
          items:
            $ref: "#/components/schemas/TensorConfig"
    ModelMetadata:
      type: object
      properties:
        name:
          type: string
        versions:
          type: array
          items:
            type: string
        platform:
          type: string
        inputs:
          type: array
          items:
            $ref: "#/components/schemas/TensorMetadata"
        outputs:
          type: array
          items:
            $ref: "#/components/schemas/TensorMetadata"
    ModelSummary:
      type: object
      properties:
        model:
          type: string
        latest:
          type: integer
          format: int32
        versions:
          type: integer
          format: int32
        aliases:
          type: object
          additionalProperties:
            type: integer
            format: int32
        updatedAt:
          $ref: "#/components/schemas/Instant"
    ModelView:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        aliases:
          type: array
          items:
            type: string
        inputs:
          type: array
          items:
            $ref: "#/components/schemas/Column"
        steps:
          type: array
          items:
            $ref: "#/components/schemas/Step"
        features:
          type: array
          items:
            $ref: "#/components/schemas/Feature"
        objective:
          type: string
        outputs:
          type: integer
          format: int32
        trees:
          type: integer
          format: int32
        rounds:
          type: integer
          format: int32
        centres:
          type: array
          items:
            type: array
            items:
              type: number
              format: float
        classes:
          type: array
          items: {}
        positiveClass: {}
        threshold:
          type: number
          format: double
        labels:
          type: array
          items:
            type: string
        offset:
          type: string
        intervals:
          $ref: "#/components/schemas/PredictionIntervals"
        explainable:
          type: boolean
        comparable:
          type: boolean
        device:
          $ref: "#/components/schemas/Device"
        memoryBytes:
          type: integer
          format: int64
        provenance:
          $ref: "#/components/schemas/Provenance"
        createdAt:
          $ref: "#/components/schemas/Instant"
    MoveView:
      type: object
      properties:
        move:
          type: integer
          format: int64
        version:
          type: integer
          format: int32
        canary:
          $ref: "#/components/schemas/Canary"
        shadow:
          $ref: "#/components/schemas/Shadow"
        cause:
          $ref: "#/components/schemas/Cause"
        job:
          type: string
        restores:
          type: integer
          format: int64
        reason:
          type: string
        movedAt:
          $ref: "#/components/schemas/Instant"
    OnBadRow:
      type: string
      enum:
      - fail
      - skip
    OnMissingLabel:
      type: string
      enum:
      - fail
      - drop
    OneClass:
      type: object
      properties:
        label:
          type: string
        support:
          type: number
          format: double
        precision:
          type: number
          format: double
        recall:
          type: number
          format: double
        f1:
          type: number
          format: double
    Output:
      type: object
      properties:
        dataset:
          type: string
        replace:
          type: boolean
        format:
          $ref: "#/components/schemas/OutputFormat"
    OutputFormat:
      type: string
      enum:
      - parquet
      - csv
    PageAliasView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/AliasView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageChange:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/Change"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageCodeView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/CodeView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageDatasetView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/DatasetView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageJobView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/JobView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageModelSummary:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/ModelSummary"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageMoveView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/MoveView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PagePeriodView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/PeriodView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PagePipelineView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/PipelineView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageScheduleView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/ScheduleView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageVersionSummary:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/VersionSummary"
        next:
          type: string
        total:
          type: integer
          format: int64
    PageWebhookView:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: "#/components/schemas/WebhookView"
        next:
          type: string
        total:
          type: integer
          format: int64
    PartialDependenceRequest:
      type: object
      properties:
        features:
          type: array
          items:
            type: string
        points:
          type: integer
          format: int32
        rows:
          type: integer
          format: int32
    PeriodView:
      type: object
      properties:
        move:
          type: integer
          format: int64
        start:
          $ref: "#/components/schemas/Instant"
        versions:
          type: array
          items:
            $ref: "#/components/schemas/VersionMetrics"
    Phases:
      type: object
      properties:
        load:
          type: number
          format: double
        fit:
          type: number
          format: double
        predict:
          type: number
          format: double
        total:
          type: number
          format: double
    Pinned:
      type: object
      properties:
        model:
          type: string
        pipeline:
          type: string
        models:
          type: array
          items:
            type: string
    PipelineVersions:
      type: object
      properties:
        applied:
          type: string
        saved:
          type: string
    PipelineView:
      type: object
      properties:
        name:
          type: string
        version:
          type: integer
          format: int32
        columns:
          type: array
          items:
            $ref: "#/components/schemas/Column"
        steps:
          type: array
          items:
            $ref: "#/components/schemas/Step"
        output:
          type: array
          items:
            $ref: "#/components/schemas/Column"
        job:
          type: string
        dataset:
          type: string
        createdAt:
          $ref: "#/components/schemas/Instant"
    PlannedFeature:
      type: object
      properties:
        name:
          type: string
        type:
          $ref: "#/components/schemas/ColumnType"
        categorical:
          type: boolean
    PlannedFeatures:
      type: object
      properties:
        features:
          type: array
          items:
            $ref: "#/components/schemas/PlannedFeature"
        leftOut:
          type: array
          items:
            $ref: "#/components/schemas/LeftOutColumn"
        exact:
          type: boolean
        warnings:
          type: array
          items:
            type: string
    Point:
      type: object
      properties:
        workers:
          type: integer
          format: int32
        rows:
          type: integer
          format: int64
        load:
          $ref: "#/components/schemas/Estimate"
        fit:
          $ref: "#/components/schemas/Estimate"
        predict:
          $ref: "#/components/schemas/Estimate"
        total:
          $ref: "#/components/schemas/Estimate"
    PoolStatus:
      type: object
      properties:
        master:
          type: string
        size:
          type: integer
          format: int32
        minWorkers:
          type: integer
          format: int32
        maxWorkers:
          type: integer
          format: int32
        workers:
          type: array
          items:
            $ref: "#/components/schemas/Worker"
        machines:
          type: array
          items:
            $ref: "#/components/schemas/MachineStatus"
        problem:
          type: string
    PredictionIntervals:
      type: object
      properties:
        coverage:
          type: number
          format: double
        bands:
          type: array
          items:
            $ref: "#/components/schemas/Band"
        least:
          type: number
          format: double
    Predictions:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        ids:
          type: array
          items: {}
          description: "With `id`: that column's values, as they were sent"
        predictions:
          type: array
          items: {}
          description: "A number a row, or a list a row for several outputs. From\
            \ k-means, the cluster's number"
        classes:
          type: array
          items: {}
        labels:
          type: array
          items: {}
        outputs:
          type: array
          items:
            type: string
          description: "From a model of several labels: their names, in the order\
            \ of a row's predictions"
        intervals:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
          description: "From a model with prediction intervals: each row's lower and\
            \ upper end"
    PreviewRequest:
      type: object
      properties:
        pipeline:
          type: string
        steps:
          type: array
          items:
            $ref: "#/components/schemas/Step"
        limit:
          type: integer
          format: int32
    PreviewView:
      type: object
      properties:
        columns:
          type: array
          items:
            $ref: "#/components/schemas/Column"
        rows:
          type: array
          items: {}
        exact:
          type: boolean
        sample:
          $ref: "#/components/schemas/SampleSize"
        steps:
          type: array
          items:
            $ref: "#/components/schemas/PreviewedStep"
        warnings:
          type: array
          items:
            type: string
    PreviewedStep:
      type: object
      properties:
        type:
          type: string
        rowsIn:
          type: integer
          format: int64
        rowsOut:
          type: integer
          format: int64
        estimatedRows:
          type: integer
          format: int64
        approximate:
          type: string
    PriorityRequest:
      type: object
      properties:
        priority:
          type: integer
          format: int32
    Problem:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
          format: int32
        code:
          type: string
        detail:
          type: string
        pointer:
          type: string
        parameter:
          type: string
    ProfileRequest:
      type: object
      properties:
        type:
          type: string
        dataset:
          type: string
        steps:
          type: array
          items:
            $ref: "#/components/schemas/Step"
        columns:
          type: array
          items:
            type: string
        quantiles:
          type: array
          items:
            type: number
            format: double
        bins:
          type: integer
          format: int32
        top:
          type: integer
          format: int32
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    ProfileResult:
      type: object
      properties:
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        rows:
          $ref: "#/components/schemas/Rows3"
        dropped:
          type: array
          items:
            $ref: "#/components/schemas/DroppedRows"
        badRows:
          $ref: "#/components/schemas/BadRows"
        textRows:
          $ref: "#/components/schemas/TextRows"
        columns:
          type: array
          items:
            $ref: "#/components/schemas/ColumnProfile"
        seconds:
          $ref: "#/components/schemas/Seconds3"
        warnings:
          type: array
          items:
            type: string
    Promotion:
      type: object
      properties:
        alias:
          type: string
        metric:
          type: string
        maxRegression:
          type: number
          format: double
        allowNewInputs:
          type: boolean
        allowNewOutputs:
          type: boolean
        endCanary:
          type: boolean
    PromotionResult:
      type: object
      properties:
        alias:
          type: string
        moved:
          type: boolean
        reason:
          type: string
        metric:
          type: string
        maxRegression:
          type: number
          format: double
        value:
          type: number
          format: double
        presentVersion:
          type: integer
          format: int32
        presentValue:
          type: number
          format: double
        rows:
          type: integer
          format: int64
    Provenance:
      type: object
      properties:
        library:
          type: string
        sha256:
          type: string
        missing:
          type: number
          format: double
        training:
          $ref: "#/components/schemas/Training"
    Rate:
      type: object
      properties:
        training:
          type: number
          format: double
        recent:
          type: number
          format: double
    ReadColumn:
      type: object
      properties:
        name:
          type: string
        type:
          $ref: "#/components/schemas/ColumnType"
        source:
          type: string
        doubt:
          type: string
    ReadOptions:
      type: object
      properties:
        rename:
          type: object
          additionalProperties:
            type: string
        types:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/ColumnType"
        csv:
          $ref: "#/components/schemas/CsvOptions"
    ReadingView:
      type: object
      properties:
        options:
          $ref: "#/components/schemas/ReadOptions"
        dialect:
          $ref: "#/components/schemas/FoundDialect"
        columns:
          type: array
          items:
            $ref: "#/components/schemas/ReadColumn"
        warnings:
          type: array
          items:
            type: string
        rows:
          type: array
          items: {}
        rowsProblem:
          type: string
    ResidualBin:
      type: object
      properties:
        rows:
          type: integer
          format: int64
        predicted:
          type: number
          format: double
        residual:
          type: number
          format: double
        rmse:
          type: number
          format: double
    ResidualQuantile:
      type: object
      properties:
        quantile:
          type: number
          format: double
        value:
          type: number
          format: double
    ResidualReport:
      type: object
      properties:
        mean:
          type: number
          format: double
        stddev:
          type: number
          format: double
        min:
          type: number
          format: double
        max:
          type: number
          format: double
        quantiles:
          type: array
          items:
            $ref: "#/components/schemas/ResidualQuantile"
        byPrediction:
          type: array
          items:
            $ref: "#/components/schemas/ResidualBin"
    RetentionCounts:
      type: object
      properties:
        versions:
          type: integer
          format: int32
        jobs:
          type: integer
          format: int32
        changes:
          type: integer
          format: int64
        kept:
          type: integer
          format: int32
    RetentionReport:
      type: object
      properties:
        dryRun:
          type: boolean
        counts:
          $ref: "#/components/schemas/RetentionCounts"
        versions:
          type: array
          items:
            type: string
        jobs:
          type: array
          items:
            type: string
        kept:
          type: array
          items:
            $ref: "#/components/schemas/KeptItem"
    RetentionRule:
      type: object
      properties:
        versions:
          $ref: "#/components/schemas/VersionRetention"
        jobs:
          $ref: "#/components/schemas/JobRetention"
        changes:
          $ref: "#/components/schemas/ChangeRetention"
    RocCurve:
      type: object
      properties:
        label:
          type: string
        points:
          type: array
          items:
            $ref: "#/components/schemas/RocPoint"
    RocPoint:
      type: object
      properties:
        threshold:
          type: number
          format: double
        falsePositiveRate:
          type: number
          format: double
        recall:
          type: number
          format: double
        precision:
          type: number
          format: double
    Role:
      type: string
      enum:
      - main
      - canary
      - shadow
      - direct
    Rows:
      type: object
      properties:
        read:
          type: integer
          format: int64
        kept:
          type: integer
          format: int64
        train:
          type: integer
          format: int64
        validation:
          type: integer
          format: int64
        test:
          type: integer
          format: int64
        missingLabel:
          type: integer
          format: int64
    Rows1:
      type: object
      properties:
        read:
          type: integer
          format: int64
        written:
          type: integer
          format: int64
        labelled:
          type: integer
          format: int64
    Rows2:
      type: object
      properties:
        read:
          type: integer
          format: int64
        written:
          type: integer
          format: int64
    Rows3:
      type: object
      properties:
        read:
          type: integer
          format: int64
        kept:
          type: integer
          format: int64
    RuleCheck:
      type: object
      properties:
        name:
          type: string
        main:
          type: number
          format: double
        canary:
          type: number
          format: double
        mainSamples:
          type: integer
          format: int64
        canarySamples:
          type: integer
          format: int64
        lower:
          type: number
          format: double
        upper:
          type: number
          format: double
        limit:
          type: number
          format: double
    RuleStatus:
      type: object
      properties:
        verdict:
          $ref: "#/components/schemas/Verdict"
        reason:
          type: string
        checks:
          type: array
          items:
            $ref: "#/components/schemas/RuleCheck"
    Run:
      type: object
      properties:
        dueAt:
          type: string
        outcome:
          $ref: "#/components/schemas/RunOutcome"
        job:
          type: string
        error:
          $ref: "#/components/schemas/Problem"
    RunOutcome:
      type: string
      enum:
      - submitted
      - skipped
      - failed
    Sample:
      type: object
      properties:
        file:
          type: string
        line:
          type: integer
          format: int64
        reason:
          type: string
    Sample1:
      type: object
      properties:
        workers:
          type: integer
          format: int32
        sample:
          type: integer
          format: int32
        rows:
          type: integer
          format: int64
        rounds:
          type: integer
          format: int32
        seconds:
          $ref: "#/components/schemas/Phases"
        hardware:
          type: array
          items:
            $ref: "#/components/schemas/Hardware"
    SampleSize:
      type: object
      properties:
        rows:
          type: integer
          format: int64
        datasetRows:
          type: integer
          format: int64
        whole:
          type: boolean
        parts:
          type: integer
          format: int32
    Scale:
      type: string
      enum:
      - linear
      - log
    Scaling:
      type: string
      enum:
      - strong
      - weak
    ScheduleRequest:
      type: object
      properties:
        cron:
          type: string
        timeZone:
          type: string
        job: {}
    ScheduleView:
      type: object
      properties:
        name:
          type: string
        cron:
          type: string
        timeZone:
          type: string
        job: {}
        nextRunAt:
          $ref: "#/components/schemas/Instant"
        paused:
          type: boolean
        lastRun:
          $ref: "#/components/schemas/Run"
    ScoreRequest:
      type: object
      properties:
        type:
          type: string
        dataset:
          type: string
        model:
          type: string
        output:
          $ref: "#/components/schemas/JobOutput"
        keep:
          type: array
          items:
            type: string
        label:
          type: string
        explain:
          $ref: "#/components/schemas/Explain"
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    ScoreResult:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        dataset:
          type: string
        rows:
          $ref: "#/components/schemas/Rows1"
        files:
          type: integer
          format: int32
        badRows:
          $ref: "#/components/schemas/BadRows"
        textRows:
          $ref: "#/components/schemas/TextRows"
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        seconds:
          $ref: "#/components/schemas/Seconds1"
        warnings:
          type: array
          items:
            type: string
    Seconds:
      type: object
      properties:
        etl:
          type: number
          format: double
        train:
          type: number
          format: double
        total:
          type: number
          format: double
    Seconds1:
      type: object
      properties:
        total:
          type: number
          format: double
    Seconds2:
      type: object
      properties:
        fit:
          type: number
          format: double
        transform:
          type: number
          format: double
        total:
          type: number
          format: double
    Seconds3:
      type: object
      properties:
        total:
          type: number
          format: double
    SegmentEvaluation:
      type: object
      properties:
        column:
          type: string
        value:
          type:
          - string
          - "null"
        rows:
          $ref: "#/components/schemas/EvaluatedRows"
        versions:
          type: array
          items:
            $ref: "#/components/schemas/SegmentMetrics"
    SegmentMetrics:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
        differences:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/MetricDifference"
    ServerMetadata:
      type: object
      properties:
        name:
          type: string
        version:
          type: string
        extensions:
          type: array
          items:
            type: string
    Shadow:
      type: object
      properties:
        version:
          type: integer
          format: int32
    ShadowTraffic:
      type: object
      properties:
        dropped:
          type: integer
          format: int64
        skipped:
          type: integer
          format: int64
        lastError:
          type: string
        comparedRows:
          type: integer
          format: int64
        meanDifference:
          type: number
          format: double
        meanAbsoluteDifference:
          type: number
          format: double
        maxAbsoluteDifference:
          type: number
          format: double
        labelDisagreement:
          type: number
          format: double
    ShapFeature:
      type: object
      properties:
        feature:
          type: string
        meanAbs:
          type: number
          format: double
        groups:
          type: array
          items:
            $ref: "#/components/schemas/ShapGroup"
    ShapGroup:
      type: object
      properties:
        kind:
          $ref: "#/components/schemas/ShapGroupKind"
        from:
          type: number
          format: double
        to:
          type: number
          format: double
        category:
          type: string
        rows:
          type: integer
          format: int32
        mean:
          type: array
          items:
            type: number
            format: double
    ShapGroupKind:
      type: string
      enum:
      - range
      - category
      - other
      - missing
    ShapRequest:
      type: object
      properties:
        rows:
          type: integer
          format: int32
    ShapSummary:
      type: object
      properties:
        rows:
          type: integer
          format: int32
        features:
          type: array
          items:
            $ref: "#/components/schemas/ShapFeature"
    SignInCode:
      type: object
      properties:
        code:
          type: string
        codeVerifier:
          type: string
        redirectUri:
          type: string
    SignInOptions:
      type: object
      properties:
        provider:
          $ref: "#/components/schemas/SignInProvider"
    SignInProvider:
      type: object
      properties:
        authorizationEndpoint:
          type: string
        endSessionEndpoint:
          type: string
        clientId:
          type: string
        scopes:
          type: string
    SignInTokens:
      type: object
      properties:
        token:
          type: string
        idToken:
          type: string
    Size:
      type: object
      properties:
        workers:
          type: integer
          format: int32
    Spread:
      type: object
      properties:
        mean:
          type: number
          format: double
        stddev:
          type: number
          format: double
        min:
          type: number
          format: double
        max:
          type: number
          format: double
    Step:
      type: object
      minProperties: 1
      description: "One key: derive, select, drop, rename, cast, fillMissing, clip,\
        \ apply, filter, sample, dropMissing, normalize, categorify, bucketize, hash,\
        \ cross, lookup, targetEncode, groupStats, groupBy, join, union, window, sort,\
        \ distinct, shuffle. Beside it, a job stores the rules of any time zones as\
        \ timeZones"
      maxProperties: 2
    StepProblem:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
          format: int32
        code:
          type: string
        detail:
          type: string
        step:
          type: integer
          format: int32
        pointer:
          type: string
        line:
          type: integer
          format: int32
        character:
          type: integer
          format: int32
    SummaryCounts:
      type: object
      properties:
        datasets:
          type: integer
          format: int64
        models:
          type: integer
          format: int32
        live:
          type: integer
          format: int32
        drifting:
          type: integer
          format: int32
        failing:
          type: integer
          format: int32
    SummaryView:
      type: object
      properties:
        counts:
          $ref: "#/components/schemas/SummaryCounts"
        live:
          type: array
          items:
            $ref: "#/components/schemas/LiveAlias"
        driftWindow:
          $ref: "#/components/schemas/Window"
        drifting:
          type: array
          items:
            $ref: "#/components/schemas/DriftAlert"
        failing:
          type: array
          items:
            $ref: "#/components/schemas/Failure"
    SweepRequest:
      type: object
      properties:
        type:
          type: string
        train:
          $ref: "#/components/schemas/TrainRequest"
        workerCounts:
          type: array
          items:
            type: integer
            format: int32
        scaling:
          $ref: "#/components/schemas/Scaling"
        samples:
          type: integer
          format: int32
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    SweepResult:
      type: object
      properties:
        scaling:
          $ref: "#/components/schemas/Scaling"
        device:
          $ref: "#/components/schemas/Device"
        samples:
          type: array
          items:
            $ref: "#/components/schemas/Sample1"
        summary:
          type: array
          items:
            $ref: "#/components/schemas/Point"
        warnings:
          type: array
          items:
            type: string
    TableStep:
      type: object
      properties:
        step:
          type: string
        rowsIn:
          type: integer
          format: int64
        rowsOut:
          type: integer
          format: int64
        partitions:
          type: integer
          format: int32
        joinedRows:
          type: integer
          format: int64
        unmatched:
          type: integer
          format: int64
        multiplied:
          type: integer
          format: int64
    TensorConfig:
      type: object
      properties:
        name:
          type: string
        data_type:
          type: string
        dims:
          type: array
          items:
            type: integer
            format: int32
    TensorMetadata:
      type: object
      properties:
        name:
          type: string
        datatype:
          type: string
        shape:
          type: array
          items:
            type: integer
            format: int32
    TestSet:
      type: object
      properties:
        dataset:
          type: string
    TextRows:
      type: object
      properties:
        gpu:
          type: integer
          format: int64
        cpu:
          type: integer
          format: int64
    Threshold:
      oneOf:
      - type: number
        format: double
      - type: object
        minProperties: 1
        maxProperties: 1
        properties:
          maximize:
            type: string
            enum:
            - f1
            - accuracy
            - balancedAccuracy
          minPrecision:
            type: number
            format: double
          minRecall:
            type: number
            format: double
      description: "A probability, or a goal by which the validation rows choose one"
    TrafficView:
      type: object
      properties:
        model:
          type: string
        alias:
          type: string
        move:
          type: integer
          format: int64
        since:
          $ref: "#/components/schemas/Instant"
        versions:
          type: array
          items:
            $ref: "#/components/schemas/VersionTraffic"
        rule:
          $ref: "#/components/schemas/RuleStatus"
    TrainRequest:
      type: object
      properties:
        type:
          type: string
        dataset:
          type: string
        model:
          type: string
        label:
          type: string
        labels:
          type: array
          items:
            type: string
        labelUpperBound:
          type: string
        weight:
          type: string
        offset:
          type: string
        group:
          type: string
        pipeline:
          type: string
        steps:
          type: array
          items:
            $ref: "#/components/schemas/Step"
        savePipeline:
          type: string
        features:
          type: array
          items:
            type: string
        exclude:
          type: array
          items:
            type: string
        categorical:
          type: array
          items:
            type: string
        algorithm:
          $ref: "#/components/schemas/Algorithm"
        params:
          type: object
          additionalProperties: {}
        rounds:
          type: integer
          format: int32
        earlyStoppingRounds:
          type: integer
          format: int32
        budgetSeconds:
          type: integer
          format: int32
        continueFrom:
          type: string
        validation:
          $ref: "#/components/schemas/Validation"
        test:
          $ref: "#/components/schemas/TestSet"
        positiveClass:
          type: string
        threshold:
          $ref: "#/components/schemas/Threshold"
        classWeights:
          $ref: "#/components/schemas/ClassWeights"
        calibrate:
          type: boolean
        intervals:
          $ref: "#/components/schemas/Intervals"
        onMissingLabel:
          $ref: "#/components/schemas/OnMissingLabel"
        promote:
          $ref: "#/components/schemas/Promotion"
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    TrainResult:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        device:
          $ref: "#/components/schemas/Device"
        devices:
          $ref: "#/components/schemas/Devices"
        workers:
          type: integer
          format: int32
        rows:
          $ref: "#/components/schemas/Rows"
        dropped:
          type: array
          items:
            $ref: "#/components/schemas/DroppedRows"
        badRows:
          $ref: "#/components/schemas/BadRows"
        textRows:
          $ref: "#/components/schemas/TextRows"
        metrics:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type: number
              format: double
        classification:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/ClassReport"
        importance:
          type: array
          items:
            $ref: "#/components/schemas/Importance"
        clusterSizes:
          type: array
          items:
            type: integer
            format: int64
        seconds:
          $ref: "#/components/schemas/Seconds"
        features:
          type: array
          items:
            type: string
        params:
          type: object
          additionalProperties: {}
        rounds:
          type: integer
          format: int32
        recipe:
          $ref: "#/components/schemas/ChosenRecipe"
        crossValidation:
          $ref: "#/components/schemas/CrossValidation"
        calibration:
          $ref: "#/components/schemas/Calibration"
        threshold:
          type: number
          format: double
        bestIteration:
          type: integer
          format: int32
        continuedFrom:
          type: string
        resumedFromRound:
          type: integer
          format: int32
        externalMemory:
          type: boolean
        pipeline:
          $ref: "#/components/schemas/PipelineVersions"
        promotion:
          $ref: "#/components/schemas/PromotionResult"
        warnings:
          type: array
          items:
            type: string
    Training:
      type: object
      properties:
        job:
          type: string
        request:
          $ref: "#/components/schemas/TrainRequest"
        data:
          $ref: "#/components/schemas/Data"
        validationData:
          $ref: "#/components/schemas/Data"
        testData:
          $ref: "#/components/schemas/Data"
        continuedFrom:
          type: string
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        rows:
          $ref: "#/components/schemas/Rows"
        params:
          type: object
          additionalProperties: {}
        rounds:
          type: integer
          format: int32
        recipe:
          $ref: "#/components/schemas/ChosenRecipe"
        crossValidation:
          $ref: "#/components/schemas/CrossValidation"
        calibration:
          $ref: "#/components/schemas/Calibration"
        metrics:
          type: object
          additionalProperties:
            type: object
            additionalProperties:
              type: number
              format: double
        classification:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/ClassReport"
        importance:
          type: array
          items:
            $ref: "#/components/schemas/Importance"
        clusterSizes:
          type: array
          items:
            type: integer
            format: int64
    TransformRequest:
      type: object
      properties:
        type:
          type: string
        dataset:
          type: string
        pipeline:
          type: string
        steps:
          type: array
          items:
            $ref: "#/components/schemas/Step"
        savePipeline:
          type: string
        output:
          $ref: "#/components/schemas/JobOutput"
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    TransformResult:
      type: object
      properties:
        dataset:
          type: string
        rows:
          $ref: "#/components/schemas/Rows2"
        dropped:
          type: array
          items:
            $ref: "#/components/schemas/DroppedRows"
        files:
          type: integer
          format: int32
        badRows:
          $ref: "#/components/schemas/BadRows"
        textRows:
          $ref: "#/components/schemas/TextRows"
        tableSteps:
          type: array
          items:
            $ref: "#/components/schemas/TableStep"
        pipeline:
          $ref: "#/components/schemas/PipelineVersions"
        device:
          $ref: "#/components/schemas/Device"
        workers:
          type: integer
          format: int32
        seconds:
          $ref: "#/components/schemas/Seconds2"
        warnings:
          type: array
          items:
            type: string
    Trial:
      type: object
      properties:
        trial:
          type: integer
          format: int32
        params:
          type: object
          additionalProperties: {}
        rounds:
          type: integer
          format: int32
        score:
          type: number
          format: double
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
        seconds:
          type: number
          format: double
        state:
          $ref: "#/components/schemas/TrialState"
    TrialState:
      type: string
      enum:
      - best
      - finished
      - pruned
    TuneRequest:
      type: object
      properties:
        type:
          type: string
        train:
          $ref: "#/components/schemas/TrainRequest"
        space:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/Dimension"
        trials:
          type: integer
          format: int32
        seed:
          type: integer
          format: int64
        metric:
          type: string
        reduction:
          type: integer
          format: int32
        budgetSeconds:
          type: integer
          format: int32
        compareDefault:
          type: boolean
        workers:
          type: integer
          format: int32
        timeoutSeconds:
          type: integer
          format: int32
        tags:
          type: object
          additionalProperties:
            type: string
        priority:
          type: integer
          format: int32
          description: A job with a higher one starts first. Not within another job's
            `train`
          maximum: 100
          minimum: -100
        after:
          type: array
          items:
            type: string
          description: The ids of jobs that must succeed first. Not within another
            job's `train`
    TuneResult:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        metric:
          type: string
        higherIsBetter:
          type: boolean
        rungs:
          type: array
          items:
            type: integer
            format: int32
        leaderboard:
          type: array
          items:
            $ref: "#/components/schemas/Trial"
        best:
          $ref: "#/components/schemas/TrainResult"
        untuned:
          $ref: "#/components/schemas/Untuned"
        folds:
          type: integer
          format: int32
        workers:
          type: integer
          format: int32
        resumedTrials:
          type: integer
          format: int32
        warnings:
          type: array
          items:
            type: string
    Untuned:
      type: object
      properties:
        score:
          type: number
          format: double
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
        published:
          type: boolean
    Validation:
      type: object
      properties:
        fraction:
          type: number
          format: double
        seed:
          type: integer
          format: int64
        groupBy:
          type: string
        where:
          type: string
        dataset:
          type: string
        folds:
          type: integer
          format: int32
        timeColumn:
          type: string
        output:
          $ref: "#/components/schemas/Output"
    Verdict:
      type: string
      enum:
      - wait
      - promote
      - rollBack
    VersionEvaluation:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        trainedOnDataset:
          type: boolean
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
        differences:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/MetricDifference"
        calibration:
          $ref: "#/components/schemas/CalibrationReport"
        lift:
          type: array
          items:
            $ref: "#/components/schemas/LiftCurve"
        roc:
          type: array
          items:
            $ref: "#/components/schemas/RocCurve"
        residuals:
          $ref: "#/components/schemas/ResidualReport"
        partialDependence:
          type: array
          items:
            $ref: "#/components/schemas/DependenceCurve"
        shap:
          $ref: "#/components/schemas/ShapSummary"
    VersionMetrics:
      type: object
      properties:
        version:
          type: integer
          format: int32
        role:
          type: string
        labelledRows:
          type: integer
          format: int64
        metrics:
          type: object
          additionalProperties:
            type: number
            format: double
    VersionRetention:
      type: object
      properties:
        olderThanDays:
          type: integer
          format: int32
        keepLast:
          type: integer
          format: int32
        idleDays:
          type: integer
          format: int32
        models:
          type: array
          items:
            type: string
        except:
          type: array
          items:
            type: string
    VersionSummary:
      type: object
      properties:
        model:
          type: string
        version:
          type: integer
          format: int32
        aliases:
          type: array
          items:
            type: string
        createdAt:
          $ref: "#/components/schemas/Instant"
    VersionTraffic:
      type: object
      properties:
        version:
          type: integer
          format: int32
        role:
          $ref: "#/components/schemas/Role"
        requests:
          type: integer
          format: int64
        rows:
          type: integer
          format: int64
        errors:
          type: integer
          format: int64
        errorsByCode:
          type: object
          additionalProperties:
            type: integer
            format: int64
        latencyMs:
          $ref: "#/components/schemas/Latency"
        shadow:
          $ref: "#/components/schemas/ShadowTraffic"
    WaitReason:
      type: string
      enum:
      - jobs
      - workers
      - capacity
      - turn
    WaitingFor:
      type: object
      properties:
        reason:
          $ref: "#/components/schemas/WaitReason"
        jobs:
          type: array
          items:
            type: string
        detail:
          type: string
    WebhookView:
      type: object
      properties:
        name:
          type: string
        events:
          type: array
          items:
            type: string
        pending:
          type: integer
          format: int64
        lastError:
          type: string
    Window:
      type: string
      enum:
      - hour
      - day
      - week
    Worker:
      type: object
      properties:
        id:
          type: string
        host:
          type: string
        machine:
          type: string
        pid:
          type: integer
          format: int64
        cores:
          type: integer
          format: int32
        memoryBytes:
          type: integer
          format: int64
        gpuBudgetBytes:
          type: integer
          format: int64
        gpu:
          $ref: "#/components/schemas/Card"
        gpuProblem:
          type: string
    JobRequest:
      oneOf:
      - $ref: "#/components/schemas/TrainRequest"
      - $ref: "#/components/schemas/ScoreRequest"
      - $ref: "#/components/schemas/TransformRequest"
      - $ref: "#/components/schemas/ProfileRequest"
      - $ref: "#/components/schemas/TuneRequest"
      - $ref: "#/components/schemas/SweepRequest"
      - $ref: "#/components/schemas/EvaluateRequest"
      - $ref: "#/components/schemas/BaselineRequest"
      - $ref: "#/components/schemas/AllReduceRequest"
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: "An API key or an OIDC token, where the service has either. x-role\
        \ is the least role."
paths:
  /api/v1/caller:
    get:
      summary: Get the caller's name and role
      description: "On a service with no authentication, every caller is anonymous\
        \ and an admin."
      operationId: getCaller
      tags:
      - Access
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/CallerView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: predict
      security:
      - bearer: []
  /api/v1/changes:
    get:
      summary: "List changes with their callers, newest first"
      operationId: listChanges
      tags:
      - Lineage
      parameters:
      - description: "Any of these, with commas between them: an action such as `alias.moved`,\
          \ or a kind such as `alias`"
        name: action
        in: query
        schema:
          type: string
      - description: "Who made the change, as its `caller` says"
        name: caller
        in: query
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: The job that made it
        name: job
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: The name of what was changed. A version's and an alias's is that
          of its model
        name: name
        in: query
        schema:
          type: string
      - description: "Words that an item must all contain, in any case"
        name: q
        in: query
        schema:
          type: string
      - description: "Only items from this date (UTC) or time on, as in 2026-01-31\
          \ or 2026-01-31T12:00:00Z"
        name: since
        in: query
        schema:
          type: string
      - description: '`-at` (the default) or `at`'
        name: sort
        in: query
        schema:
          type: string
      - description: Only items from before this date or time
        name: until
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageChange"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/cluster:
    get:
      summary: "List the workers, with their GPUs"
      operationId: describeCluster
      tags:
      - Cluster
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PoolStatus"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/cluster/size:
    put:
      summary: Grow or shrink the pool
      description: A running job keeps its workers until it ends.
      operationId: resizeCluster
      tags:
      - Cluster
      parameters:
      - description: Seconds to wait until the pool has that size
        name: wait
        in: query
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              workers: 1
            schema:
              $ref: "#/components/schemas/Size"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PoolStatus"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: admin
      security:
      - bearer: []
  /api/v1/datasets:
    get:
      summary: List datasets by name
      operationId: listDatasets
      tags:
      - Datasets
      parameters:
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Any of `csv`, `parquet`, `jsonl` and `arrow`"
        name: format
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: Only the one with exactly this name
        name: name
        in: query
        schema:
          type: string
      - description: "Any of `upload`, `uris`, `job` and `log`, with commas between\
          \ them"
        name: origin
        in: query
        schema:
          type: string
      - description: "Words that an item must all contain, in any case"
        name: q
        in: query
        schema:
          type: string
      - description: "Only items from this date (UTC) or time on, as in 2026-01-31\
          \ or 2026-01-31T12:00:00Z"
        name: since
        in: query
        schema:
          type: string
      - description: "`name`, `updatedAt`, `rows` or `bytes`. A minus before it reverses\
          \ the order"
        name: sort
        in: query
        schema:
          type: string
      - description: Only items from before this date or time
        name: until
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageDatasetView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/datasets/{name}:
    put:
      summary: "Register files (201), or take a new snapshot of them (200)"
      description: "`file:` URIs must lie in COPPICE_LOCAL_ROOTS; for this example,\
        \ that must include /srv."
      operationId: registerDataset
      tags:
      - Datasets
      parameters:
      - example: my-trips
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              uris:
              - file:///srv/taxi/*.csv
              rename:
                tpep_pickup_datetime: pickup_datetime
            schema:
              $ref: "#/components/schemas/DatasetRequest"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
    get:
      summary: Describe a dataset
      operationId: describeDataset
      tags:
      - Datasets
      parameters:
      - example: taxi
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
    delete:
      summary: "Delete a dataset, and its files if Coppice wrote them"
      operationId: deleteDataset
      tags:
      - Datasets
      parameters:
      - example: trips
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the dataset of `PUT /api/v1/datasets/trips/content`.
      x-role: write
      security:
      - bearer: []
  /api/v1/datasets/{name}/content:
    put:
      summary: "Upload Parquet, Arrow IPC, or CSV or JSON Lines that is plain or compressed"
      description: "The `csv` options are query parameters, and `types.COLUMN=string`\
        \ sets a type."
      operationId: uploadDataset
      tags:
      - Datasets
      parameters:
      - example: trips
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          text/csv:
            example: |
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
            schema:
              type: string
              format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
    get:
      summary: Download a whole dataset as one file
      description: "After a failure half way, the connection is closed before the\
        \ body's end."
      operationId: downloadDataset
      tags:
      - Datasets
      parameters:
      - example: taxi
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: "The columns to write, in order; by default all"
        name: columns
        in: query
        schema:
          type: array
          items:
            type: string
      - description: "`csv`, `parquet` or `arrow`; by default what `Accept` names,\
          \ or else CSV"
        name: format
        in: query
        schema:
          type: string
      - description: "In CSV, `quote` puts an apostrophe before text that a spreadsheet\
          \ would run; `keep` (the default) does not"
        name: formulas
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
            application/vnd.apache.arrow.stream:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/datasets/{name}/demo:
    post:
      summary: "Make a dataset of the 200,000 synthetic taxi trips of `coppice demo`"
      description: "It replaces nothing: a name that is in use is a 409."
      operationId: addDemoDataset
      tags:
      - Datasets
      parameters:
      - example: demo-trips
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/datasets/{name}/lineage:
    get:
      summary: "Trace what was made of a dataset, and what made it"
      operationId: traceDataset
      tags:
      - Lineage
      parameters:
      - example: taxi
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: How many jobs away to go; by default all the way
        name: depth
        in: query
        schema:
          type: string
      - description: "`both` (the default), `upstream` for what it was made of, or\
          \ `downstream` for what was made of it"
        name: direction
        in: query
        schema:
          type: string
      - description: "The most jobs, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: One snapshot's number; by default all that the name has had
        name: snapshot
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Lineage"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/datasets/{name}/preview:
    post:
      summary: Try steps on a sample of a dataset
      description: "Gives the first rows after the steps, their types, and the rows\
        \ that each step leaves. Nothing is stored."
      operationId: previewSteps
      tags:
      - Datasets
      parameters:
      - example: taxi
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              steps:
              - filter: trip_distance < 10
              - derive:
                  hour: hour(pickup_datetime)
              limit: 5
            schema:
              $ref: "#/components/schemas/PreviewRequest"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PreviewView"
        "400":
          description: A fault in the request. One in a step has `step` and `pointer`
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/StepProblem"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/datasets/{name}/reading:
    get:
      summary: "Describe how a dataset's files are read, and which columns are in\
        \ doubt"
      operationId: describeReading
      tags:
      - Datasets
      parameters:
      - example: taxi
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ReadingView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
    put:
      summary: "Read an upload or registered files again, with these options in place\
        \ of the present ones"
      description: |-
        It takes a new snapshot. Unfinished jobs keep the one that they have pinned.

        The example needs the dataset of `PUT /api/v1/datasets/trips/content`.
      operationId: changeReading
      tags:
      - Datasets
      parameters:
      - example: trips
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              csv:
                nullValues:
                - "-"
            schema:
              $ref: "#/components/schemas/ReadOptions"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/datasets/{name}/reading/preview:
    post:
      summary: Try other options on a dataset's files
      description: Gives the columns and the first rows that they would give. Nothing
        is stored.
      operationId: previewReading
      tags:
      - Datasets
      parameters:
      - example: taxi
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              csv:
                nullValues:
                - "-"
            schema:
              $ref: "#/components/schemas/ReadOptions"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ReadingView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/datasets/{name}/rows:
    get:
      summary: Show a page of a dataset's rows
      description: "While rows may follow, the answer has `next`, which is also its\
        \ `Next-Cursor` header."
      operationId: previewDataset
      tags:
      - Datasets
      parameters:
      - example: taxi
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "In CSV, `quote` (the default) puts an apostrophe before text\
          \ that a spreadsheet would run; `keep` does not"
        name: formulas
        in: query
        schema:
          type: string
      - description: From 0 to 100000; 20 by default
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {}
            text/csv: {}
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/jobs:
    post:
      summary: Submit a job
      operationId: submitJob
      tags:
      - Jobs
      parameters:
      - description: Seconds to wait for the job's end
        example: "60"
        name: wait
        in: query
        schema:
          type: string
      - description: A repeated key gives the job that it first made
        name: Idempotency-Key
        in: header
        schema:
          type: string
      requestBody:
        content:
          application/json:
            examples:
              train:
                value:
                  type: train
                  dataset: taxi
                  model: fare
                  label: fare_amount
                  steps:
                  - filter: fare_amount > 0
                  - derive:
                      shared: passenger_count > 1
                  features:
                  - trip_distance
                  - shared
                  - rate_code
                  params:
                    max_depth: 3
                  rounds: 20
                  validation:
                    fraction: 0.1
              score:
                value:
                  type: score
                  dataset: taxi
                  model: fare
                  keep:
                  - fare_amount
                  output:
                    dataset: scored-trips
              transform:
                value:
                  type: transform
                  dataset: taxi
                  savePipeline: trip-features
                  steps:
                  - categorify:
                      columns:
                      - rate_code
                  - normalize:
                      columns:
                      - trip_distance
                  - sort:
                    - fare_amount
                  output:
                    dataset: trips-prepared
              profile:
                value:
                  type: profile
                  dataset: taxi
                  quantiles:
                  - 0.5
                  - 0.9
                  bins: 5
              tune:
                value:
                  type: tune
                  trials: 4
                  metric: mae
                  train:
                    dataset: taxi
                    model: tuned-fare
                    label: fare_amount
                    rounds: 30
                    steps:
                    - sample:
                        fraction: 0.02
                    features:
                    - trip_distance
                    - rate_code
                  space:
                    max_depth:
                      min: 1
                      max: 4
                    eta:
                      min: 0.05
                      max: 0.5
                      scale: log
              sweep:
                value:
                  type: sweep
                  workerCounts:
                  - 1
                  samples: 2
                  train:
                    dataset: taxi
                    model: fare
                    label: fare_amount
                    features:
                    - trip_distance
                    rounds: 20
              evaluate:
                value:
                  type: evaluate
                  dataset: taxi
                  models:
                  - fare@1
                  - fare@latest
                  segments:
                  - rate_code
                  partialDependence:
                    features:
                    - trip_distance
              baseline:
                value:
                  type: baseline
                  dataset: taxi
                  model: fare
              allReduce:
                value:
                  type: allReduce
                  workers: 2
                  bytes:
                  - 8
                  - 1048576
            schema:
              oneOf:
              - $ref: "#/components/schemas/TrainRequest"
              - $ref: "#/components/schemas/ScoreRequest"
              - $ref: "#/components/schemas/TransformRequest"
              - $ref: "#/components/schemas/ProfileRequest"
              - $ref: "#/components/schemas/TuneRequest"
              - $ref: "#/components/schemas/SweepRequest"
              - $ref: "#/components/schemas/EvaluateRequest"
              - $ref: "#/components/schemas/BaselineRequest"
              - $ref: "#/components/schemas/AllReduceRequest"
        required: true
      responses:
        "202":
          description: Queued
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
    get:
      summary: "List jobs, newest first"
      description: "`q` searches their ids, types, callers, tags and the names that\
        \ they use."
      operationId: listJobs
      tags:
      - Jobs
      parameters:
      - description: "Who submitted it, as its `caller` says"
        name: caller
        in: query
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: A dataset that it reads or writes
        name: dataset
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: "A model that the job uses or makes, as `fare`, or one version,\
          \ as `fare@3`"
        name: model
        in: query
        schema:
          type: string
      - description: "A pipeline that it applies or saves, by its name or as `name@3`"
        name: pipeline
        in: query
        schema:
          type: string
      - description: "Words that an item must all contain, in any case"
        name: q
        in: query
        schema:
          type: string
      - description: "Only items from this date (UTC) or time on, as in 2026-01-31\
          \ or 2026-01-31T12:00:00Z"
        name: since
        in: query
        schema:
          type: string
      - description: "`createdAt`, `finishedAt` or `duration`. A minus before it reverses\
          \ the order"
        name: sort
        in: query
        schema:
          type: string
      - description: "Any of these states, with commas between them"
        name: state
        in: query
        schema:
          type: string
      - description: "`NAME=VALUE`, or `NAME` for any value. Repeat it to ask for\
          \ several tags"
        name: tag
        in: query
        schema:
          type: array
          items:
            type: string
      - description: "Any of these types, with commas between them"
        name: type
        in: query
        schema:
          type: string
      - description: Only items from before this date or time
        name: until
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageJobView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/jobs/dry-run:
    post:
      summary: "Check a job's request, and see which columns it would learn from"
      description: It refuses what a submission would. Nothing is queued or stored.
      operationId: dryRunJob
      tags:
      - Jobs
      requestBody:
        description: As for submitting a job
        content:
          application/json:
            example:
              type: train
              dataset: taxi
              model: fare
              label: fare_amount
              steps:
              - filter: fare_amount > 0
              - derive:
                  shared: passenger_count > 1
              features:
              - trip_distance
              - shared
              - rate_code
              params:
                max_depth: 3
              rounds: 20
              validation:
                fraction: 0.1
            schema:
              type: object
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DryRunView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/jobs/{id}:
    get:
      summary: "Describe a job, now or when it ends"
      operationId: describeJob
      tags:
      - Jobs
      parameters:
      - example: "1"
        name: id
        in: path
        required: true
        schema:
          type: string
      - description: Seconds to wait for the job's end
        example: "60"
        name: wait
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
    delete:
      summary: Delete the record of an ended job
      operationId: deleteJob
      tags:
      - Jobs
      parameters:
      - example: "2"
        name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs a job of `POST /api/v1/jobs`.
      x-role: write
      security:
      - bearer: []
  /api/v1/jobs/{id}/cancel:
    post:
      summary: Cancel a job
      description: Answers once the job has stopped. An ended job stays as it is.
      operationId: cancelJob
      tags:
      - Jobs
      parameters:
      - example: "1"
        name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/jobs/{id}/events:
    get:
      summary: Follow a job from its start
      description: "`phase` and `round` events, then one `end` event that holds the\
        \ job."
      operationId: followJob
      tags:
      - Jobs
      parameters:
      - example: "1"
        name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            text/event-stream:
              schema:
                $ref: "#/components/schemas/JobEvent"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/jobs/{id}/lineage:
    get:
      summary: Trace a job that has succeeded
      operationId: traceJob
      tags:
      - Lineage
      parameters:
      - example: "1"
        name: id
        in: path
        required: true
        schema:
          type: string
      - description: How many jobs away to go; by default all the way
        name: depth
        in: query
        schema:
          type: string
      - description: "`both` (the default), `upstream` for what it was made of, or\
          \ `downstream` for what was made of it"
        name: direction
        in: query
        schema:
          type: string
      - description: "The most jobs, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Lineage"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/jobs/{id}/logs:
    get:
      summary: Read a job's log
      operationId: readJobLog
      tags:
      - Jobs
      parameters:
      - example: "1"
        name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            text/plain:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/jobs/{id}/priority:
    put:
      summary: Move a job forward or back in the queue
      description: It stops no running job. An ended job stays as it is.
      operationId: setJobPriority
      tags:
      - Jobs
      parameters:
      - example: "1"
        name: id
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              priority: 10
            schema:
              $ref: "#/components/schemas/PriorityRequest"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/jobs/{id}/samples:
    get:
      summary: Download a sweep's samples as CSV
      description: |-
        Cores and memory are those of all its workers together.

        The example needs the id of a `sweep` job.
      operationId: downloadSamples
      tags:
      - Jobs
      parameters:
      - example: "7"
        name: id
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            text/csv:
              schema:
                type: string
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/models:
    get:
      summary: List models by name
      operationId: listModels
      tags:
      - Models
      parameters:
      - description: Only models that have an alias of this name
        name: alias
        in: query
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: Only the one with exactly this name
        name: name
        in: query
        schema:
          type: string
      - description: "Words that an item must all contain, in any case"
        name: q
        in: query
        schema:
          type: string
      - description: "Only items from this date (UTC) or time on, as in 2026-01-31\
          \ or 2026-01-31T12:00:00Z"
        name: since
        in: query
        schema:
          type: string
      - description: "`name`, `updatedAt` or `versions`. A minus before it reverses\
          \ the order"
        name: sort
        in: query
        schema:
          type: string
      - description: Only items from before this date or time
        name: until
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageModelSummary"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/models/{name}/aliases:
    get:
      summary: List a model's aliases by name
      operationId: listAliases
      tags:
      - Models
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageAliasView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/models/{name}/aliases/{alias}:
    put:
      summary: "Point an alias at a version, once that is warm"
      description: |-
        A `canary` answers a share of the requests, by their `Routing-Key` header, and its `rule` can promote it or roll it back. A `shadow` scores copies.

        The example needs version 2 for a canary or a shadow: the `train` example of `POST /api/v1/jobs`.
      operationId: setAlias
      tags:
      - Models
      parameters:
      - example: staging
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            examples:
              one version:
                value:
                  version: 1
              shadow:
                value:
                  version: 1
                  shadow:
                    version: 2
              canary:
                value:
                  version: 1
                  canary:
                    version: 2
                    percent: 10
              canary with a rule:
                value:
                  version: 1
                  canary:
                    version: 2
                    percent: 10
                    rule:
                      slowMs: 50
            schema:
              $ref: "#/components/schemas/AliasRequest"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AliasView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
    get:
      summary: Describe an alias
      operationId: describeAlias
      tags:
      - Models
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AliasView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
    delete:
      summary: "Delete an alias, with its history"
      operationId: deleteAlias
      tags:
      - Models
      parameters:
      - example: staging
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the canary of `PUT /api/v1/models/fare/aliases/staging`.
      x-role: admin
      security:
      - bearer: []
  /api/v1/models/{name}/aliases/{alias}/history:
    get:
      summary: "List an alias's moves, newest first"
      operationId: listMoves
      tags:
      - Models
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageMoveView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/models/{name}/aliases/{alias}/labels:
    post:
      summary: "Send the true outcomes of logged predictions by their ids, or name\
        \ a dataset of them"
      description: |-
        An id's last label counts. Any body but JSON is read as an upload is, with the `csv` options as query parameters.

        The example needs the log of `PUT /api/v1/models/fare/aliases/default/log`.
      operationId: addLabels
      tags:
      - Prediction logs
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: "The column of the ids. By default the log's `id`, or else `id`"
        name: id
        in: query
        schema:
          type: string
      - description: The column of the labels. By default the log's `label`
        name: label
        in: query
        schema:
          type: string
      requestBody:
        content:
          application/json:
            examples:
              rows:
                value:
                  rows:
                  - trip: a17
                    fare_amount: 12.5
              dataset:
                value:
                  dataset: taxi
                  id: pickup_datetime
          text/csv:
            example: |
              trip,fare_amount
              a17,12.5
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LabelsTaken"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/models/{name}/aliases/{alias}/log:
    put:
      summary: "Start logging an alias's predictions to a dataset, or change how"
      description: A field that is left out keeps its value. A `percent` of 0 pauses
        the log.
      operationId: putLog
      tags:
      - Prediction logs
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              percent: 100
              retentionDays: 30
              id: trip
              label: fare_amount
            schema:
              $ref: "#/components/schemas/LogRequest"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LogView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
    get:
      summary: "Describe an alias's log: its settings, and how many rows it has, awaits\
        \ and has dropped"
      operationId: describeLog
      tags:
      - Prediction logs
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LogView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the log of `PUT /api/v1/models/fare/aliases/default/log`.
      x-role: read
      security:
      - bearer: []
    delete:
      summary: "Stop logging, and delete the log's rows, labels and metrics"
      operationId: deleteLog
      tags:
      - Prediction logs
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the log of `PUT /api/v1/models/fare/aliases/default/log`.
      x-role: admin
      security:
      - bearer: []
  /api/v1/models/{name}/aliases/{alias}/log/flush:
    post:
      summary: "Bring a log's dataset and metrics up to date now, and apply the rule\
        \ of any canary"
      operationId: flushLog
      tags:
      - Prediction logs
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/LogView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the log of `PUT /api/v1/models/fare/aliases/default/log`.
      x-role: write
      security:
      - bearer: []
  /api/v1/models/{name}/aliases/{alias}/metrics:
    get:
      summary: "List each version's metrics on the labelled rows of an alias's log,\
        \ newest first"
      operationId: listMetrics
      tags:
      - Prediction logs
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: "`move` (the default), or `day` or `hour` in UTC"
        name: by
        in: query
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PagePeriodView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the log of `PUT /api/v1/models/fare/aliases/default/log`.
      x-role: read
      security:
      - bearer: []
  /api/v1/models/{name}/aliases/{alias}/rollback:
    post:
      summary: "Return an alias to the version that it had before, without a canary\
        \ or a shadow"
      operationId: rollBackAlias
      tags:
      - Models
      parameters:
      - example: staging
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: "The move to undo. If the alias has moved since, the answer is\
          \ 409. Required after another rollback"
        name: from
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AliasView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the canary of `PUT /api/v1/models/fare/aliases/staging`.
      x-role: write
      security:
      - bearer: []
  /api/v1/models/{name}/aliases/{alias}/traffic:
    get:
      summary: "Requests, errors and latency by version since an alias moved, and\
        \ how far its shadow differs"
      operationId: describeTraffic
      tags:
      - Models
      parameters:
      - example: default
        name: alias
        in: path
        required: true
        schema:
          type: string
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: A move of its history; the last by default
        name: move
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TrafficView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/models/{name}/versions:
    get:
      summary: "List a model's versions, oldest first"
      operationId: listVersions
      tags:
      - Models
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: "`true` for the versions that an alias uses, as its canary or\
          \ shadow too; `false` for the others"
        name: aliased
        in: query
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: "Words that an item must all contain, in any case"
        name: q
        in: query
        schema:
          type: string
      - description: "Only items from this date (UTC) or time on, as in 2026-01-31\
          \ or 2026-01-31T12:00:00Z"
        name: since
        in: query
        schema:
          type: string
      - description: '`version`. A minus before it reverses the order'
        name: sort
        in: query
        schema:
          type: string
      - description: Only items from before this date or time
        name: until
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageVersionSummary"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
    post:
      summary: "Import an XGBoost, LightGBM, CatBoost or ONNX file, an MLflow model\
        \ folder, or a bundle"
      description: "A `file:` URI must lie in COPPICE_LOCAL_ROOTS; for that example,\
        \ this must include /srv."
      operationId: importModel
      tags:
      - Models
      parameters:
      - example: imported-fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - description: "The number that stood for a missing value when an XGBoost model\
          \ was trained, such as -999"
        name: missing
        in: query
        schema:
          type: string
      - description: "A name for one more input: the `base_margin` or `init_score`\
          \ that the model was trained with"
        name: offset
        in: query
        schema:
          type: string
      - description: "Of an early-stopped model: `best` (the default) or `all`"
        name: rounds
        in: query
        schema:
          type: string
      requestBody:
        content:
          application/octet-stream:
            example: |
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
          application/json:
            example:
              uri: file:///srv/models/fare.txt
            schema:
              $ref: "#/components/schemas/ImportRequest"
        required: true
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/models/{ref}:
    get:
      summary: Describe a version
      description: "`fare@3`, `fare@latest`, `fare@ALIAS`, or `fare` for the alias\
        \ `default`."
      operationId: describeModel
      tags:
      - Models
      parameters:
      - example: fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
    delete:
      summary: "Delete a whole model (`fare`), or one version that has no alias (`fare@3`)"
      operationId: deleteModel
      tags:
      - Models
      parameters:
      - example: imported-fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the model of `POST /api/v1/models/imported-fare/versions`.
      x-role: admin
      security:
      - bearer: []
  /api/v1/models/{ref}/baseline:
    delete:
      summary: Take back the baseline that a `baseline` job gave a version
      description: |-
        The one from its training counts again, if it has one.

        The example needs the `baseline` example of `POST /api/v1/jobs`.
      operationId: deleteBaseline
      tags:
      - Models
      parameters:
      - example: fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/models/{ref}/drift:
    get:
      summary: Compare a version's recent features and predictions with those of its
        baseline
      operationId: describeDrift
      tags:
      - Models
      parameters:
      - example: fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      - description: "`hour`, `day` or `week`; by default COPPICE_SERVING_DRIFT_WINDOW"
        name: window
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DriftView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/models/{ref}/explain:
    post:
      summary: "Explain predictions by exact SHAP values, which add up to the margin"
      operationId: explain
      tags:
      - Predictions
      parameters:
      - example: fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      - description: "A column to echo, which the model need not use"
        name: id
        in: query
        schema:
          type: string
      - description: "Answers with so many of each row's strongest reasons, in place\
          \ of every contribution"
        schema:
          type: integer
          format: int32
          minimum: 1
        name: top
        in: query
      requestBody:
        content:
          application/json:
            example:
              rows:
              - pickup_datetime: 2016-01-29 09:20:43
                dropoff_datetime: 2016-01-29 09:34:10
                passenger_count: 1
                trip_distance: 2.6
                rate_code: 1
                pickup_longitude: -73.9774
                pickup_latitude: 40.7533
                dropoff_longitude: -74.0016
                dropoff_latitude: 40.7295
          text/csv:
            example: |
              pickup_datetime,dropoff_datetime,passenger_count,trip_distance,rate_code,pickup_longitude,pickup_latitude,dropoff_longitude,dropoff_latitude
              2016-01-29 09:20:43,2016-01-29 09:34:10,1,2.6,1,-73.9774,40.7533,-74.0016,40.7295
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Explanations"
            application/vnd.apache.arrow.stream:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: predict
      security:
      - bearer: []
  /api/v1/models/{ref}/export:
    post:
      summary: Write a version to a URI
      description: "A cloud needs a `connection`. A `file:` URI must lie in COPPICE_LOCAL_ROOTS;\
        \ for this example, that must include /srv."
      operationId: exportModelTo
      tags:
      - Models
      parameters:
      - example: fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              uri: file:///srv/fare.zip
              overwrite: true
            schema:
              $ref: "#/components/schemas/ExportRequest"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Exported"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
    get:
      summary: Download a version
      description: "A bundle holds the pipeline too, and so do `onnx`, `triton` and\
        \ `mlflow`, of which the last two are zips. A library's own file takes features."
      operationId: exportModel
      tags:
      - Models
      parameters:
      - example: fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      - description: "`bundle` (the default), `onnx`, `triton`, `mlflow`, or the library\
          \ whose file it holds, such as `xgboost`"
        name: format
        in: query
        schema:
          type: string
      - description: "`false` leaves the pipeline out of `onnx`, `triton` or `mlflow`,\
          \ which then takes features"
        name: pipeline
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/octet-stream: {}
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/models/{ref}/lineage:
    get:
      summary: "Trace a version to its jobs, snapshots and callers"
      description: A deleted version is named by its number.
      operationId: traceVersion
      tags:
      - Lineage
      parameters:
      - example: fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      - description: How many jobs away to go; by default all the way
        name: depth
        in: query
        schema:
          type: string
      - description: "`both` (the default), `upstream` for what it was made of, or\
          \ `downstream` for what was made of it"
        name: direction
        in: query
        schema:
          type: string
      - description: "The most jobs, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Lineage"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/models/{ref}/predict:
    post:
      summary: Predict from raw rows
      description: "With text/csv, the `csv` options are query parameters. An Arrow\
        \ answer has the columns of a `score` job."
      operationId: predict
      tags:
      - Predictions
      parameters:
      - example: fare
        name: ref
        in: path
        required: true
        schema:
          type: string
      - description: "A column to echo, which the model need not use"
        name: id
        in: query
        schema:
          type: string
      - description: "`value` (the default) or `margin`, which for k-means is the\
          \ distance from each centre"
        name: output
        in: query
        schema:
          type: string
      requestBody:
        content:
          application/json:
            examples:
              rows:
                value:
                  rows:
                  - pickup_datetime: 2016-01-29 09:20:43
                    dropoff_datetime: 2016-01-29 09:34:10
                    passenger_count: 1
                    trip_distance: 2.6
                    rate_code: 1
                    pickup_longitude: -73.9774
                    pickup_latitude: 40.7533
                    dropoff_longitude: -74.0016
                    dropoff_latitude: 40.7295
              columns:
                value:
                  columns:
                  - pickup_datetime
                  - dropoff_datetime
                  - passenger_count
                  - trip_distance
                  - rate_code
                  - pickup_longitude
                  - pickup_latitude
                  - dropoff_longitude
                  - dropoff_latitude
                  data:
                  - - 2016-01-29 09:20:43
                    - 2016-01-29 09:34:10
                    - 1
                    - 2.6
                    - 1
                    - -73.9774
                    - 40.7533
                    - -74.0016
                    - 40.7295
                  - - 2016-01-29 17:02:00
                    - 2016-01-29 17:58:30
                    - null
                    - 17.4
                    - 2
                    - -73.9857
                    - 40.7484
                    - -73.78
                    - 40.64
          text/csv:
            example: |
              pickup_datetime,dropoff_datetime,passenger_count,trip_distance,rate_code,pickup_longitude,pickup_latitude,dropoff_longitude,dropoff_latitude
              2016-01-29 09:20:43,2016-01-29 09:34:10,1,2.6,1,-73.9774,40.7533,-74.0016,40.7295
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Predictions"
            application/vnd.apache.arrow.stream:
              schema:
                type: string
                format: binary
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: predict
      security:
      - bearer: []
  /api/v1/pipelines:
    get:
      summary: "List saved pipelines by name, each at its newest version"
      operationId: listPipelines
      tags:
      - Pipelines
      parameters:
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: The dataset that the newest version was fitted on
        name: dataset
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: Only the one with exactly this name
        name: name
        in: query
        schema:
          type: string
      - description: "Words that an item must all contain, in any case"
        name: q
        in: query
        schema:
          type: string
      - description: "Only items from this date (UTC) or time on, as in 2026-01-31\
          \ or 2026-01-31T12:00:00Z"
        name: since
        in: query
        schema:
          type: string
      - description: '`name` or `createdAt`. A minus before it reverses the order'
        name: sort
        in: query
        schema:
          type: string
      - description: Only items from before this date or time
        name: until
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PagePipelineView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/pipelines/{ref}:
    get:
      summary: Describe a saved pipeline
      description: |-
        `name` and `name@latest` are its newest version.

        The example needs the `transform` example of `POST /api/v1/jobs`.
      operationId: describePipeline
      tags:
      - Pipelines
      parameters:
      - example: trip-features@1
        name: ref
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PipelineView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
    delete:
      summary: "Delete a version, or with a bare name all of them"
      description: |-
        Models that were trained with it keep their own copy.

        The example needs the `transform` example of `POST /api/v1/jobs`.
      operationId: deletePipeline
      tags:
      - Pipelines
      parameters:
      - example: trip-features
        name: ref
        in: path
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/pipelines/{ref}/lineage:
    get:
      summary: Trace a version of a saved pipeline
      operationId: tracePipeline
      tags:
      - Lineage
      parameters:
      - example: trip-features
        name: ref
        in: path
        required: true
        schema:
          type: string
      - description: How many jobs away to go; by default all the way
        name: depth
        in: query
        schema:
          type: string
      - description: "`both` (the default), `upstream` for what it was made of, or\
          \ `downstream` for what was made of it"
        name: direction
        in: query
        schema:
          type: string
      - description: "The most jobs, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Lineage"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the `transform` example of `POST /api/v1/jobs`.
      x-role: read
      security:
      - bearer: []
  /api/v1/pipelines/{ref}/versions:
    get:
      summary: "List a saved pipeline's versions, oldest first"
      operationId: listPipelineVersions
      tags:
      - Pipelines
      parameters:
      - example: trip-features
        name: ref
        in: path
        required: true
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: "Words that an item must all contain, in any case"
        name: q
        in: query
        schema:
          type: string
      - description: "Only items from this date (UTC) or time on, as in 2026-01-31\
          \ or 2026-01-31T12:00:00Z"
        name: since
        in: query
        schema:
          type: string
      - description: '`version`. A minus before it reverses the order'
        name: sort
        in: query
        schema:
          type: string
      - description: Only items from before this date or time
        name: until
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PagePipelineView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the `transform` example of `POST /api/v1/jobs`.
      x-role: read
      security:
      - bearer: []
  /api/v1/pipelines/{ref}/vocabularies/{column}:
    get:
      summary: "List the codes of a column, commonest first"
      description: |-
        Codes start at 2. 0 is a missing value, and 1 an unseen or rare one.

        The example needs the `transform` example of `POST /api/v1/jobs`.
      operationId: listCodes
      tags:
      - Pipelines
      parameters:
      - example: rate_code
        name: column
        in: path
        required: true
        schema:
          type: string
      - example: trip-features
        name: ref
        in: path
        required: true
        schema:
          type: string
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageCodeView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/retention:
    put:
      summary: Set the retention rule
      description: "It is applied every ten minutes. `{}` turns it off."
      operationId: setRetention
      tags:
      - Lineage
      requestBody:
        content:
          application/json:
            example:
              versions:
                olderThanDays: 90
                keepLast: 5
              jobs:
                olderThanDays: 30
            schema:
              $ref: "#/components/schemas/RetentionRule"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RetentionRule"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: admin
      security:
      - bearer: []
    get:
      summary: "Describe the retention rule, which is empty until it is set"
      operationId: describeRetention
      tags:
      - Lineage
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RetentionRule"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/retention/dry-run:
    post:
      summary: "See what a rule would remove, and what it would keep because that\
        \ is in use"
      description: It changes nothing.
      operationId: tryRetention
      tags:
      - Lineage
      requestBody:
        content:
          application/json:
            example:
              versions:
                olderThanDays: 90
                keepLast: 5
              jobs:
                olderThanDays: 30
            schema:
              $ref: "#/components/schemas/RetentionRule"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RetentionReport"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: admin
      security:
      - bearer: []
  /api/v1/retention/run:
    post:
      summary: Apply the stored rule now
      operationId: runRetention
      tags:
      - Lineage
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RetentionReport"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: admin
      security:
      - bearer: []
  /api/v1/schedules:
    get:
      summary: List schedules by name
      operationId: listSchedules
      tags:
      - Schedules
      parameters:
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: A dataset that it reads or writes
        name: dataset
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      - description: The name of a model that the job uses or makes
        name: model
        in: query
        schema:
          type: string
      - description: Only the one with exactly this name
        name: name
        in: query
        schema:
          type: string
      - description: "Of its last run, any of `submitted`, `skipped` and `failed`"
        name: outcome
        in: query
        schema:
          type: string
      - description: "Words that an item must all contain, in any case"
        name: q
        in: query
        schema:
          type: string
      - description: "Only items from this date (UTC) or time on, as in 2026-01-31\
          \ or 2026-01-31T12:00:00Z"
        name: since
        in: query
        schema:
          type: string
      - description: '`name` or `nextRunAt`. A minus before it reverses the order'
        name: sort
        in: query
        schema:
          type: string
      - description: "Any of these types of job, with commas between them"
        name: type
        in: query
        schema:
          type: string
      - description: Only items from before this date or time
        name: until
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageScheduleView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/schedules/{name}:
    put:
      summary: "Schedule a job (201), or replace a schedule (200)"
      description: Each run takes a new snapshot of the job's datasets that were registered
        by URIs.
      operationId: putSchedule
      tags:
      - Schedules
      parameters:
      - example: retrain
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              cron: 0 3 * * MON
              timeZone: Europe/Paris
              job:
                type: train
                dataset: taxi
                model: weekly-fare
                label: fare_amount
                rounds: 20
            schema:
              $ref: "#/components/schemas/ScheduleRequest"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ScheduleView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
    get:
      summary: "Describe a schedule, with its last run and its next"
      operationId: describeSchedule
      tags:
      - Schedules
      parameters:
      - example: retrain
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ScheduleView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      description: The example needs the schedule of `PUT /api/v1/schedules/retrain`.
      x-role: read
      security:
      - bearer: []
    delete:
      summary: Remove a schedule
      description: |-
        A job that it has submitted goes on.

        The example needs the schedule of `PUT /api/v1/schedules/retrain`.
      operationId: deleteSchedule
      tags:
      - Schedules
      parameters:
      - example: retrain
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "204":
          description: No Content
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/schedules/{name}/pause:
    post:
      summary: Let a schedule's times pass without a run
      description: |-
        A run that has begun goes on.

        The example needs the schedule of `PUT /api/v1/schedules/retrain`.
      operationId: pauseSchedule
      tags:
      - Schedules
      parameters:
      - example: retrain
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ScheduleView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/schedules/{name}/resume:
    post:
      summary: Resume a schedule
      description: |-
        The times that passed in its pause give no run.

        The example needs the schedule of `PUT /api/v1/schedules/retrain`.
      operationId: resumeSchedule
      tags:
      - Schedules
      parameters:
      - example: retrain
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ScheduleView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: write
      security:
      - bearer: []
  /api/v1/sign-in:
    post:
      summary: Trade the provider's authorization code for a token
      description: "The authorization request's `nonce` must have been the SHA-256\
        \ of `nonce `, with its space, and the verifier, in unpadded base64url. A\
        \ code works once, so there is no example."
      operationId: signIn
      tags:
      - Access
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/SignInCode"
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SignInTokens"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: anyone
    get:
      summary: "Get the provider that the console signs in through, if there is one"
      operationId: getSignInOptions
      tags:
      - Access
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SignInOptions"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: anyone
  /api/v1/summary:
    get:
      summary: "Sum up which aliases are live, which versions drift, and which schedules\
        \ and logs fail"
      description: "Each list has its first 20 entries, beside the count of all. It\
        \ loads no model."
      operationId: describeSummary
      tags:
      - Models
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/SummaryView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /api/v1/webhooks:
    get:
      summary: "List the configured webhooks, with what each has yet to take"
      operationId: listWebhooks
      tags:
      - Webhooks
      parameters:
      - description: The `next` of the previous page
        name: cursor
        in: query
        schema:
          type: string
      - description: "Items a page, from 1 to 1000; 100 by default"
        name: limit
        in: query
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageWebhookView"
        default:
          description: An error
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
      x-role: read
      security:
      - bearer: []
  /v2:
    get:
      summary: Describe the server
      operationId: serverMetadata
      tags:
      - Open Inference Protocol
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ServerMetadata"
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
  /v2/health/live:
    get:
      summary: 200 while the server runs
      operationId: serverLive
      tags:
      - Open Inference Protocol
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {}
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: anyone
  /v2/health/ready:
    get:
      summary: 200 once the live models are warm
      operationId: serverReady
      tags:
      - Open Inference Protocol
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {}
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: anyone
  /v2/models/{name}:
    get:
      summary: Describe a model
      operationId: modelMetadata
      tags:
      - Open Inference Protocol
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelMetadata"
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
  /v2/models/{name}/config:
    get:
      summary: Describe a model as Triton's model configuration does
      operationId: modelConfig
      tags:
      - Open Inference Protocol
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelConfig"
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
  /v2/models/{name}/infer:
    post:
      summary: "Infer from `input__0`, or from a tensor for each raw column"
      operationId: infer
      tags:
      - Open Inference Protocol
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              inputs:
              - name: pickup_datetime
                shape:
                - 1
                - 1
                datatype: BYTES
                data:
                - 2016-01-29 09:20:43
              - name: dropoff_datetime
                shape:
                - 1
                - 1
                datatype: BYTES
                data:
                - 2016-01-29 09:34:10
              - name: passenger_count
                shape:
                - 1
                - 1
                datatype: INT64
                data:
                - 1
              - name: trip_distance
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - 2.6
              - name: rate_code
                shape:
                - 1
                - 1
                datatype: INT64
                data:
                - 1
              - name: pickup_longitude
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - -73.9774
              - name: pickup_latitude
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - 40.7533
              - name: dropoff_longitude
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - -74.0016
              - name: dropoff_latitude
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - 40.7295
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json: {}
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
  /v2/models/{name}/ready:
    get:
      summary: 200 once a model is warm
      operationId: modelReady
      tags:
      - Open Inference Protocol
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
  /v2/models/{name}/versions/{version}:
    get:
      summary: Describe a version
      operationId: versionMetadata
      tags:
      - Open Inference Protocol
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - example: "1"
        name: version
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelMetadata"
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
  /v2/models/{name}/versions/{version}/config:
    get:
      summary: Describe a version as Triton's model configuration does
      operationId: versionConfig
      tags:
      - Open Inference Protocol
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - example: "1"
        name: version
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelConfig"
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
  /v2/models/{name}/versions/{version}/infer:
    post:
      summary: Infer with one version
      operationId: inferVersion
      tags:
      - Open Inference Protocol
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - example: "1"
        name: version
        in: path
        required: true
        schema:
          type: string
      requestBody:
        content:
          application/json:
            example:
              inputs:
              - name: pickup_datetime
                shape:
                - 1
                - 1
                datatype: BYTES
                data:
                - 2016-01-29 09:20:43
              - name: dropoff_datetime
                shape:
                - 1
                - 1
                datatype: BYTES
                data:
                - 2016-01-29 09:34:10
              - name: passenger_count
                shape:
                - 1
                - 1
                datatype: INT64
                data:
                - 1
              - name: trip_distance
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - 2.6
              - name: rate_code
                shape:
                - 1
                - 1
                datatype: INT64
                data:
                - 1
              - name: pickup_longitude
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - -73.9774
              - name: pickup_latitude
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - 40.7533
              - name: dropoff_longitude
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - -74.0016
              - name: dropoff_latitude
                shape:
                - 1
                - 1
                datatype: FP64
                data:
                - 40.7295
        required: true
      responses:
        "200":
          description: OK
          content:
            application/json: {}
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
  /v2/models/{name}/versions/{version}/ready:
    get:
      summary: 200 once a version is warm
      operationId: versionReady
      tags:
      - Open Inference Protocol
      parameters:
      - example: fare
        name: name
        in: path
        required: true
        schema:
          type: string
      - example: "1"
        name: version
        in: path
        required: true
        schema:
          type: string
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
        default:
          description: An error
          content:
            application/json:
              schema:
                type: object
                properties:
                  error:
                    type: string
      x-role: predict
      security:
      - bearer: []
info:
  title: Coppice
  version: 0.1.0
  description: "Register a table, train a model, predict. The examples work in order:\
    \ upload the dataset `trips`, submit the job, then call the model `fare`."
