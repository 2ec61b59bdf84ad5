package dev.coppice.service.api.predictions.oip;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.coppice.service.api.predictions.oip.ModelMetadata.TensorMetadata;
import java.util.List;

/** A model as Triton's configuration call describes it. Every model takes batches, so no shape lists the rows. */
public record ModelConfig(
        String name,
        String platform,
        String backend,
        @JsonProperty("max_batch_size") int maxBatchSize,
        List<TensorConfig> input,
        List<TensorConfig> output) {
    /** A tensor's name and type, and the shape of one row. */
    public record TensorConfig(
            String name, @JsonProperty("data_type") String dataType, List<Integer> dims) {
        private static TensorConfig of(TensorMetadata tensor) {
            return new TensorConfig(
                    tensor.name(),
                    Datatype.valueOf(tensor.datatype()).configName(),
                    tensor.shape().subList(1, tensor.shape().size()));
        }
    }

    static ModelConfig of(ModelMetadata model, long maxRows) {
        return new ModelConfig(
                model.name(),
                model.platform(),
                "coppice",
                (int) Math.min(maxRows, Integer.MAX_VALUE),
                model.inputs().stream().map(TensorConfig::of).toList(),
                model.outputs().stream().map(TensorConfig::of).toList());
    }
}
