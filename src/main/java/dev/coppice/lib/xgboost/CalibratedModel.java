package dev.coppice.lib.xgboost;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import dev.coppice.lib.forest.Link;
import dev.coppice.lib.forest.format.XgboostObjective;
import dev.coppice.lib.model.Calibration;
import dev.coppice.lib.model.Objectives;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a calibration into a classifier's leaves and base score, so that serving, SHAP and XGBoost itself all apply it. */
final class CalibratedModel {
    private CalibratedModel() {}

    /** Both models are in XGBoost's JSON form, with one value in a leaf. It holds one tree at a time. */
    static byte[] of(byte[] model, Calibration calibration) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(model.length);
        try (JsonParser in = ModelAverage.MAPPER.createParser(model);
                JsonGenerator out = ModelAverage.MAPPER.createGenerator(bytes)) {
            while (in.nextToken() != null) {
                JsonStreamContext list = in.getParsingContext().getParent();
                if (in.currentToken() == JsonToken.START_OBJECT
                        && list.inArray()
                        && "trees".equals(list.getParent().getCurrentName())) {
                    out.writeTree(ModelAverage.scaled(in.readValueAsTree(), 0, calibration.slope()));
                } else if (in.currentToken() == JsonToken.VALUE_STRING && "base_score".equals(in.currentName())) {
                    out.writeString(baseScore(in.getText(), calibration));
                } else {
                    out.copyCurrentEvent(in);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** A binary model's is a probability, and several classes have margins. */
    private static String baseScore(String old, Calibration calibration) {
        int outputs = calibration.intercepts().size();
        double[] margins = XgboostObjective.named(
                        outputs == 1 ? Objectives.BINARY : Objectives.MULTICLASS, XgboostCApi.version())
                .intercepts(old, outputs);
        return IntStream.range(0, outputs)
                .mapToDouble(i -> calibration.slope() * margins[i]
                        + calibration.intercepts().get(i))
                .map(margin -> outputs == 1
                        ? Math.clamp(1 / (1 + Math.exp(-margin)), Link.LEAST_GAP, 1 - Link.LEAST_GAP)
                        : margin)
                .mapToObj(score -> Float.toString((float) score))
                .collect(Collectors.joining(",", "[", "]"));
    }
}
