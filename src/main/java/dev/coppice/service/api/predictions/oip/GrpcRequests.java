package dev.coppice.service.api.predictions.oip;

import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static dev.coppice.lib.error.CoppiceException.invalidRequest;
import static dev.coppice.service.api.predictions.oip.InferRequest.expect;

import dev.coppice.lib.error.Limit;
import dev.coppice.service.api.grpc.ProtoReader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;

/** Reads the protocol's gRPC requests. */
final class GrpcRequests {
    /** What is read of a request before its model is known. Every request about a model starts with these fields. */
    record Head(String model, String version, String id) {
        static Head of(byte[] message) {
            String model = "";
            String version = "";
            String id = "";
            for (ProtoReader request = new ProtoReader(message); request.next(); ) {
                switch (request.field()) {
                    case 1 -> model = request.string();
                    case 2 -> version = request.string();
                    case 3 -> id = request.string();
                    default -> {}
                }
            }
            return new Head(model, version, id);
        }

        String reference() {
            expect(!model.isEmpty(), "The model's name is required.");
            return version.isEmpty() ? model : model + "@" + version;
        }
    }

    /** An entry of a map of {@code InferParameter}. A number or a boolean is held as its text. */
    private record Parameter(String name, String value) {
        static Parameter of(ProtoReader entry) {
            String name = "";
            String value = "";
            while (entry.next()) {
                if (entry.field() == 1) {
                    name = entry.string();
                } else if (entry.field() == 2) {
                    for (ProtoReader choice = entry.message(); choice.next(); ) {
                        value = switch (choice.field()) {
                            case 1, 2, 5 -> Long.toString(choice.integer());
                            case 3 -> choice.string();
                            default -> "";
                        };
                    }
                }
            }
            expect(!name.equals("shared_memory_region"), InferRequest.NO_SHARED_MEMORY);
            return new Parameter(name, value);
        }
    }

    private GrpcRequests() {}

    /** Reads a {@code ModelInferRequest}, and leaves its tensors' elements where they are. */
    static InferRequest infer(Head head, byte[] message) {
        List<Tensor> inputs = new ArrayList<>();
        List<ProtoReader> raw = new ArrayList<>();
        Map<String, Boolean> outputs = new LinkedHashMap<>();
        String kind = "value";
        for (ProtoReader request = new ProtoReader(message); request.next(); ) {
            switch (request.field()) {
                case 4 -> {
                    Parameter parameter = Parameter.of(request.message());
                    kind = parameter.name().equals("output") ? parameter.value() : kind;
                }
                case 5 -> inputs.add(input(request.message()));
                case 6 -> outputs.put(output(request.message()), true);
                case 7 -> raw.add(request.message());
                default -> {}
            }
            Limit.COLUMNS.check(Math.max(inputs.size(), raw.size()), "The request");
        }
        expect(!inputs.isEmpty(), "'inputs' is required.");
        if (!raw.isEmpty() && raw.size() != inputs.size()) {
            throw invalidRequest("There are %d inputs, but %d raw_input_contents. Send one for each, or none."
                    .formatted(inputs.size(), raw.size()));
        }
        for (int i = 0; i < inputs.size(); i++) {
            Tensor input = inputs.get(i);
            inputs.set(i, raw.isEmpty() ? TypedElements.asBinary(input, message) : withRaw(input, raw.get(i)));
        }
        return new InferRequest(
                head.id().isEmpty() ? null : head.id(),
                inputs,
                outputs.isEmpty() ? Map.of(InferRequest.PREDICTIONS, true) : outputs,
                InferRequest.kind(kind));
    }

    private static Tensor withRaw(Tensor input, ProtoReader raw) {
        if (input.length() > 0) {
            throw invalidRequest("Input '" + input.name() + "' has both contents and raw_input_contents.");
        }
        return input.at(Tensor.Encoding.BINARY, raw.offset(), raw.length());
    }

    private static Tensor input(ProtoReader input) {
        String name = "";
        String datatype = "";
        List<Long> shape = new ArrayList<>(2);
        int offset = 0;
        int length = 0;
        while (input.next()) {
            switch (input.field()) {
                case 1 -> name = input.string();
                case 2 -> datatype = input.string();
                case 3 -> {
                    PrimitiveIterator.OfLong sizes = input.numbers(WIRETYPE_VARINT);
                    while (sizes.hasNext() && shape.size() <= Tensor.MAX_DIMENSIONS) {
                        shape.add(sizes.nextLong());
                    }
                }
                case 4 -> Parameter.of(input.message());
                case 5 -> {
                    expect(length == 0, "An input's contents must be one field.");
                    ProtoReader contents = input.message();
                    offset = contents.offset();
                    length = contents.length();
                }
                default -> {}
            }
        }
        expect(!name.isEmpty(), "Each input needs a 'name'.");
        return new Tensor(name, shape, Datatype.named(datatype, name), Tensor.Encoding.TYPED, offset, length);
    }

    private static String output(ProtoReader output) {
        String name = "";
        while (output.next()) {
            if (output.field() == 1) {
                name = output.string();
            } else if (output.field() == 2) {
                Parameter parameter = Parameter.of(output.message());
                expect(
                        !parameter.name().equals("classification")
                                || parameter.value().equals("0"),
                        InferRequest.NO_CLASSIFICATION);
            }
        }
        return InferRequest.checkOutput(name);
    }
}
