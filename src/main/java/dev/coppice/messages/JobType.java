package dev.coppice.messages;

import static dev.coppice.lib.error.CoppiceException.invalidRequest;

import dev.coppice.lib.error.Suggestions;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.messages.allreduce.AllReduceRequest;
import dev.coppice.messages.allreduce.AllReduceResult;
import dev.coppice.messages.baseline.BaselineRequest;
import dev.coppice.messages.baseline.BaselineResult;
import dev.coppice.messages.evaluate.EvaluateRequest;
import dev.coppice.messages.evaluate.EvaluateResult;
import dev.coppice.messages.profile.ProfileRequest;
import dev.coppice.messages.profile.ProfileResult;
import dev.coppice.messages.scoring.ScoreRequest;
import dev.coppice.messages.scoring.ScoreResult;
import dev.coppice.messages.sweep.SweepRequest;
import dev.coppice.messages.sweep.SweepResult;
import dev.coppice.messages.training.TrainRequest;
import dev.coppice.messages.training.TrainResult;
import dev.coppice.messages.transform.TransformRequest;
import dev.coppice.messages.transform.TransformResult;
import dev.coppice.messages.tuning.TuneRequest;
import dev.coppice.messages.tuning.TuneResult;
import java.util.stream.Stream;

/** The types of job. The tag is the request's {@code type}, and it also says how a stored result is read. */
public enum JobType {
    TRAIN("train", TrainRequest.class, TrainResult.class),
    SCORE("score", ScoreRequest.class, ScoreResult.class),
    TRANSFORM("transform", TransformRequest.class, TransformResult.class),
    PROFILE("profile", ProfileRequest.class, ProfileResult.class),
    TUNE("tune", TuneRequest.class, TuneResult.class),
    SWEEP("sweep", SweepRequest.class, SweepResult.class),
    EVALUATE("evaluate", EvaluateRequest.class, EvaluateResult.class),
    BASELINE("baseline", BaselineRequest.class, BaselineResult.class),
    ALL_REDUCE("allReduce", AllReduceRequest.class, AllReduceResult.class);

    private final String tag;
    private final Class<? extends JobRequest> requestType;
    private final Class<? extends JobResult> resultType;

    JobType(String tag, Class<? extends JobRequest> requestType, Class<? extends JobResult> resultType) {
        this.tag = tag;
        this.requestType = requestType;
        this.resultType = resultType;
    }

    public static JobType of(String tag) {
        return Stream.of(values())
                .filter(type -> type.tag.equals(tag))
                .findAny()
                .orElseThrow(() -> invalidRequest((tag.isEmpty()
                                ? "'type' is required. "
                                : "Unknown type '" + tag + "'. ")
                        + Suggestions.hint(
                                tag, Stream.of(values()).map(type -> type.tag).toList())));
    }

    /** A stored request as today's record of its type. */
    public static JobRequest parse(StoredRequest stored) {
        return stored.parse(of(stored.type()).requestType);
    }

    public Class<? extends JobRequest> requestType() {
        return requestType;
    }

    public Class<? extends JobResult> resultType() {
        return resultType;
    }
}
