package dev.coppice.service.api.predictions.oip;

import dev.coppice.lib.forest.Matrix;
import dev.coppice.service.api.predictions.JsonAnswer;
import dev.coppice.service.serving.ServedVersion;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Writes the answer to an inference request over HTTP. */
final class InferResponse {
    private final ServedVersion served;
    private final InferRequest request;
    private final JsonAnswer json = new JsonAnswer();
    private final List<Matrix> binary = new ArrayList<>();

    private InferResponse(ServedVersion served, InferRequest request) {
        this.served = served;
        this.request = request;
    }

    static Response of(ServedVersion served, InferRequest request, List<OutputTensor> outputs) {
        return new InferResponse(served, request).write(outputs);
    }

    private Response write(List<OutputTensor> outputs) {
        json.raw("{\"model_name\":").string(served.version().model());
        json.raw(",\"model_version\":\"").integer(served.version().version()).raw("\"");
        if (request.id() != null) {
            json.raw(",\"id\":").string(request.id());
        }
        json.raw(",\"outputs\":")
                .list(outputs.size(), i -> output(outputs.get(i)))
                .raw("}");
        return binary.isEmpty() ? json.response() : withTensors(json.bytes());
    }

    private void output(OutputTensor output) {
        String name = output.name();
        List<Integer> shape = output.shape();
        Matrix typed = output.values();
        json.raw("{\"name\":")
                .string(name)
                .raw(",\"datatype\":")
                .string(output.datatype().name());
        json.raw(",\"shape\":").list(shape.size(), i -> json.integer(shape.get(i)));
        if (Boolean.TRUE.equals(request.outputs().get(name))) {
            binary.add(typed);
            json.raw(",\"parameters\":{\"binary_data_size\":")
                    .integer(typed.bytes())
                    .raw("}}");
        } else {
            int width = typed.columns();
            json.raw(",\"data\":")
                    .list(typed.rows() * width, i -> json.number(typed, i / width, i % width))
                    .raw("}");
        }
    }

    private Response withTensors(byte[] header) {
        byte[] body = Arrays.copyOf(
                header,
                Math.toIntExact(
                        header.length + binary.stream().mapToLong(Matrix::bytes).sum()));
        long offset = header.length;
        for (Matrix values : binary) {
            MemorySegment.copy(values.data(), 0, MemorySegment.ofArray(body), offset, values.bytes());
            offset += values.bytes();
        }
        return Response.ok(body, MediaType.APPLICATION_OCTET_STREAM_TYPE)
                .header(InferRequest.HEADER_LENGTH, header.length)
                .build();
    }
}
