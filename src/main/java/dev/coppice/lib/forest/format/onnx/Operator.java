package dev.coppice.lib.forest.format.onnx;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import com.google.protobuf.ByteString;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.forest.ModelErrors;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A node of the graph, with the values of its inputs. A list that it does not have is empty. */
record Operator(NodeProto node, List<Value> inputs) {
    /** An operator of a custom domain may take a standard one's name, so it has its domain in front. */
    String type() {
        return List.of("", "ai.onnx", "ai.onnx.ml").contains(node.getDomain())
                ? node.getOpType()
                : node.getDomain() + "." + node.getOpType();
    }

    Value input(int place) {
        if (place >= inputs.size()) {
            throw damaged("lacks an input");
        }
        return inputs.get(place);
    }

    Constant constant(int place) {
        if (input(place) instanceof Constant constant) {
            return constant;
        }
        throw unsupported("takes a computed value where only a constant can be followed");
    }

    boolean has(String name) {
        return find(name).isPresent();
    }

    long integer(String name, long whenAbsent) {
        return find(name).map(AttributeProto::getI).orElse(whenAbsent);
    }

    double real(String name, double whenAbsent) {
        return find(name).map(found -> (double) found.getF()).orElse(whenAbsent);
    }

    String text(String name, String whenAbsent) {
        return find(name).map(found -> found.getS().toStringUtf8()).orElse(whenAbsent);
    }

    Constant tensor(String name) {
        return new Constant(get(name).getT());
    }

    List<Long> longs(String name) {
        return get(name).getIntsList();
    }

    /** Protobuf's own strings, which are decoded only as they are needed. */
    List<ByteString> bytes(String name) {
        return get(name).getStringsList();
    }

    List<String> strings(String name) {
        return bytes(name).stream().map(ByteString::toStringUtf8).toList();
    }

    /** A list of floats, of integers or a tensor, under its name or with {@code _as_tensor} after that. */
    double[] numbers(String name) {
        AttributeProto found = get(has(name + "_as_tensor") ? name + "_as_tensor" : name);
        if (found.hasT()) {
            return new Constant(found.getT()).numbers();
        }
        boolean whole = found.getIntsCount() > 0;
        double[] numbers = new double[whole ? found.getIntsCount() : found.getFloatsCount()];
        Arrays.setAll(numbers, i -> whole ? (double) found.getInts(i) : (double) found.getFloats(i));
        return numbers;
    }

    double[] numbers(String name, int length) {
        double[] numbers = numbers(name);
        if (numbers.length != length) {
            throw damaged("has " + numbers.length + " '" + name + "' where " + length + " belong");
        }
        return numbers;
    }

    /** Zeros, if the list is absent. */
    double[] optionalNumbers(String name, int length) {
        return numbers(name).length == 0 ? new double[length] : numbers(name, length);
    }

    int[] integers(String name, int length) {
        double[] numbers = numbers(name, length);
        if (!Arrays.stream(numbers).allMatch(number -> number == (int) number)) {
            throw damaged("has a number in '" + name + "' that is no index");
        }
        return Arrays.stream(numbers).mapToInt(number -> (int) number).toArray();
    }

    private AttributeProto get(String name) {
        return find(name).orElse(AttributeProto.getDefaultInstance());
    }

    private Optional<AttributeProto> find(String name) {
        return node.getAttributeList().stream()
                .filter(attribute -> attribute.getName().equals(name))
                .findFirst();
    }

    CoppiceException damaged(String predicate) {
        return ModelErrors.damaged(subject() + predicate);
    }

    CoppiceException unsupported(String predicate) {
        return unsupported(predicate, "Convert the trees without that step");
    }

    CoppiceException unsupported(String predicate, String fix) {
        return ModelErrors.unsupported(subject() + predicate, fix);
    }

    private String subject() {
        return "its operator " + ModelErrors.quote(type()) + " ";
    }
}
