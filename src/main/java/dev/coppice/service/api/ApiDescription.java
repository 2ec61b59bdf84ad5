package dev.coppice.service.api;

import static java.util.Objects.requireNonNull;

import dev.coppice.lib.model.Threshold;
import dev.coppice.lib.pipeline.steps.StepFormats;
import dev.coppice.messages.JobSubmission;
import dev.coppice.messages.JobType;
import io.quarkus.smallrye.openapi.OpenApiFilter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.eclipse.microprofile.openapi.OASFactory;
import org.eclipse.microprofile.openapi.OASFilter;
import org.eclipse.microprofile.openapi.models.OpenAPI;
import org.eclipse.microprofile.openapi.models.Operation;
import org.eclipse.microprofile.openapi.models.media.Schema;

/** Adds to the OpenAPI document what the Java types do not show: errors, fields of several forms, and how enums are spelt. */
@OpenApiFilter(stages = OpenApiFilter.RunStage.BUILD)
public final class ApiDescription implements OASFilter {
    private static final String SCHEMAS = "#/components/schemas/";

    @Override
    public void filterOpenAPI(OpenAPI api) {
        api.getComponents()
                .addSchema(
                        "Step",
                        OASFactory.createSchema()
                                .addType(Schema.SchemaType.OBJECT)
                                .minProperties(1)
                                .maxProperties(2)
                                .description("One key: " + String.join(", ", StepFormats.keys())
                                        + ". Beside it, a job stores the rules of any time zones as timeZones"))
                .addSchema("Explain", explain())
                .addSchema("Threshold", threshold())
                .addSchema("ClassWeights", classWeights())
                .addSchema("JobRequest", anyJobRequest())
                .addSchema("Location", OASFactory.createSchema().addType(Schema.SchemaType.STRING));
        // A stored request is shown as the request that it was.
        Map<String, Schema> schemas = api.getComponents().getSchemas();
        requireNonNull(schemas.get("JobView"))
                .addProperty("request", OASFactory.createSchema().ref(SCHEMAS + "JobRequest"));
        requireNonNull(schemas.get("Training"))
                .addProperty("request", OASFactory.createSchema().ref(SCHEMAS + "TrainRequest"));
        requireNonNull(schemas.get("SegmentEvaluation"))
                .addProperty(
                        "value",
                        OASFactory.createSchema()
                                .addType(Schema.SchemaType.STRING)
                                .addType(Schema.SchemaType.NULL));
        api.getComponents().removeSchema("StoredRequest");
        for (JobType type : JobType.values()) {
            addOptions(requireNonNull(schemas.get(type.requestType().getSimpleName())));
        }
        api.getPaths()
                .getPathItems()
                .forEach(
                        (path, item) -> item.getOperations().values().forEach(operation -> addErrors(path, operation)));
    }

    /** The fields of {@link JobSubmission.Options}, which a body has beside those of its type. */
    private static void addOptions(Schema request) {
        request.addProperty(
                        "priority",
                        OASFactory.createSchema()
                                .addType(Schema.SchemaType.INTEGER)
                                .format("int32")
                                .minimum(BigDecimal.valueOf(-JobSubmission.MAX_PRIORITY))
                                .maximum(BigDecimal.valueOf(JobSubmission.MAX_PRIORITY))
                                .description("A job with a higher one starts first. Not within another job's `train`"))
                .addProperty(
                        "after",
                        OASFactory.createSchema()
                                .addType(Schema.SchemaType.ARRAY)
                                .items(OASFactory.createSchema().addType(Schema.SchemaType.STRING))
                                .description(
                                        "The ids of jobs that must succeed first. Not within another job's `train`"));
    }

    private static Schema explain() {
        Schema top = OASFactory.createSchema()
                .addType(Schema.SchemaType.INTEGER)
                .format("int32")
                .minimum(BigDecimal.ONE);
        return OASFactory.createSchema()
                .description(
                        "`true` writes every feature's SHAP value and the bias; `top` writes so many of each row's strongest reasons")
                .addOneOf(OASFactory.createSchema().addType(Schema.SchemaType.BOOLEAN))
                .addOneOf(OASFactory.createSchema()
                        .addType(Schema.SchemaType.OBJECT)
                        .addRequired("top")
                        .addProperty("top", top));
    }

    private static Schema threshold() {
        return OASFactory.createSchema()
                .description("A probability, or a goal by which the validation rows choose one")
                .addOneOf(number())
                .addOneOf(OASFactory.createSchema()
                        .addType(Schema.SchemaType.OBJECT)
                        .minProperties(1)
                        .maxProperties(1)
                        .addProperty("maximize", words(Threshold.Maximize.METRICS))
                        .addProperty("minPrecision", number())
                        .addProperty("minRecall", number()));
    }

    private static Schema classWeights() {
        return OASFactory.createSchema()
                .addOneOf(words(List.of("balanced")))
                .addOneOf(OASFactory.createSchema()
                        .addType(Schema.SchemaType.OBJECT)
                        .additionalPropertiesSchema(number()));
    }

    private static Schema number() {
        return OASFactory.createSchema().addType(Schema.SchemaType.NUMBER).format("double");
    }

    private static Schema words(List<String> choices) {
        return OASFactory.createSchema().addType(Schema.SchemaType.STRING).enumeration(List.copyOf(choices));
    }

    private static Schema anyJobRequest() {
        Schema any = OASFactory.createSchema();
        for (JobType type : JobType.values()) {
            any.addOneOf(
                    OASFactory.createSchema().ref(SCHEMAS + type.requestType().getSimpleName()));
        }
        return any;
    }

    @Override
    public Schema filterSchema(Schema schema) {
        List<Object> names = schema.getEnumeration();
        return names == null
                ? schema
                : schema.enumeration(
                        names.stream().<Object>map(ApiDescription::spelt).toList());
    }

    /** A constant's own name is in capitals; one that Jackson's annotation gave stands as it is. */
    private static String spelt(Object name) {
        String text = name.toString();
        return text.equals(text.toUpperCase(Locale.ROOT)) ? text.toLowerCase(Locale.ROOT) : text;
    }

    private static void addErrors(String path, Operation operation) {
        boolean protocol = path.startsWith("/v2");
        Schema body = protocol
                ? OASFactory.createSchema()
                        .addType(Schema.SchemaType.OBJECT)
                        .addProperty("error", OASFactory.createSchema().addType(Schema.SchemaType.STRING))
                : OASFactory.createSchema().ref(SCHEMAS + "Problem");
        operation
                .getResponses()
                .addAPIResponse(
                        "default",
                        OASFactory.createAPIResponse()
                                .description("An error")
                                .content(OASFactory.createContent()
                                        .addMediaType(
                                                protocol ? "application/json" : Problems.MEDIA_TYPE,
                                                OASFactory.createMediaType().schema(body))));
    }
}
