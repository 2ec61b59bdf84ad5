package dev.coppice.service.api.predictions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.dataset.CsvOptions;
import dev.coppice.lib.dataset.DatasetRequest;
import dev.coppice.lib.model.Manifest;
import dev.coppice.lib.model.Model;
import dev.coppice.lib.model.ModelImport;
import dev.coppice.lib.model.StoredRequest;
import dev.coppice.lib.text.Bytes;
import dev.coppice.messages.JobRequest;
import dev.coppice.messages.JobSubmission;
import dev.coppice.messages.JobType;
import dev.coppice.service.api.Examples;
import dev.coppice.service.api.RequestParser;
import dev.coppice.service.api.models.AliasResource;
import dev.coppice.service.api.predictions.oip.InferBodies;
import dev.coppice.testing.Fuzzing;
import dev.coppice.testing.Tables;
import java.util.List;

/** Any body is refused or read by each route's reader. A job that is read can be stored and read again. */
public final class RequestBodyFuzzer {
    private static final Model MODEL = new Model(ModelImport.bundle(Tables.stump(1), Manifest.RoundsServed.ALL));

    private RequestBodyFuzzer() {}

    public static void fuzzerTestOneInput(byte[] body) {
        Fuzzing.accepts(() -> MODEL.encode(JsonRows.read(MODEL, body, null).inputs()));
        Fuzzing.accepts(() -> JsonRows.read(MODEL, body, "a"));
        Fuzzing.accepts(() ->
                MODEL.encode(CsvRows.read(MODEL, body, CsvOptions.NONE, "a").inputs()));
        Fuzzing.accepts(() -> InferBodies.features(MODEL, body, null));
        // Binary tensors follow a line break.
        int json = Bytes.indexOf(body, 0, body.length, (byte) '\n', (byte) '\n');
        Fuzzing.accepts(() -> InferBodies.features(MODEL, body, Integer.toString(json + 1)));
        Fuzzing.accepts(() -> RequestParser.parse(body, DatasetRequest.class));
        Fuzzing.accepts(() -> RequestParser.parse(body, AliasResource.AliasRequest.class));
        Fuzzing.accepts(() -> {
            JobRequest job = RequestParser.parse(body, JobSubmission.class).request();
            assertThat(JobType.parse(StoredRequest.of(job)).inputs()).isEqualTo(job.inputs());
        });
    }

    public static List<byte[]> seeds() {
        return Fuzzing.texts(
                Examples.TRAIN,
                Examples.SCORE,
                Examples.TRANSFORM,
                Examples.PROFILE,
                Examples.TUNE,
                Examples.SWEEP,
                Examples.EVALUATE,
                Examples.REGISTER,
                Examples.CANARY,
                "{`type`: `profile`, `dataset`: `d`, `priority`: -1, `after`: [`1`, 2]}",
                "b;a\n1,5;2\n",
                "{`uris`: [], `types`: {`a`: `string`}, `csv`: {`delimiter`: `;`, `encoding`: `utf-8`, `nullValues`: [`-`]}}",
                "{`type`: `transform`, `dataset`: `d`, `savePipeline`: `p`, `steps`: [{`join`: {`dataset`: `e`, `on`: `a`}}, {`clip`: {`min`: 1}}, {`groupBy`: {`keys`: [`a`], `aggregates`: {`n`: `count(*)`}}}, {`fillMissing`: {`value`: 0}}]}",
                "{`rows`: [{`a`: 1, `b`: null}, {`a`: `2.5`, `b`: true}]}",
                "{`columns`: [`a`, `b`], `data`: [[1e3, NaN]]}",
                "{`inputs`: [{`name`: `input__0`, `shape`: [1, 2], `datatype`: `FP32`, `data`: [[1, 2]]}], `outputs`: [{`name`: `output__0`}]}",
                "{`inputs`: [{`name`: `a`, `shape`: [1], `datatype`: `BYTES`, `parameters`: {`binary_data_size`: 5}}, {`name`: `b`, `shape`: [1, 1], `datatype`: `INT16`, `parameters`: {`binary_data_size`: 2}}]}\n\1\0\0\0"
                        + "7ab");
    }
}
