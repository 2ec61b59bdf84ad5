package dev.coppice.lib.forest.format.onnx;

import ai.onnx.proto.OnnxMl.ModelProto;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.WireFormat;
import dev.coppice.lib.forest.ModelErrors;
import java.io.IOException;

/** Parses ONNX's protobuf. A message takes two bytes in a file and a hundred on the heap, so they are counted first. */
final class ModelParser {
    private static final int MAX_MESSAGES = 500_000;
    private static final int MAX_NESTING = 32;

    private int messages;

    private ModelParser() {}

    static ModelProto parse(byte[] file) {
        try {
            new ModelParser().count(CodedInputStream.newInstance(file), ModelProto.getDescriptor(), 0);
            ModelProto model =
                    DiscardUnknownFieldsParser.wrap(ModelProto.parser()).parseFrom(file);
            // The operator sets follow the graph, so a file that is cut between two fields lacks them.
            if (!model.hasGraph() || model.getOpsetImportCount() == 0) {
                throw ModelErrors.damaged("the file is cut short after " + file.length + " bytes");
            }
            return model;
        } catch (IOException e) {
            throw ModelErrors.damaged("the file is cut short, or its protobuf is malformed");
        }
    }

    private void count(CodedInputStream in, Descriptor type, int depth) throws IOException {
        ModelErrors.requireAtMost(++messages, MAX_MESSAGES, "operators, attributes and tensors");
        ModelErrors.requireAtMost(depth, MAX_NESTING, "levels of nested messages");
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
            if (field != null
                    && field.getType() == FieldDescriptor.Type.MESSAGE
                    && WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                int outer = in.pushLimit(in.readRawVarint32());
                count(in, field.getMessageType(), depth + 1);
                in.popLimit(outer);
            } else {
                in.skipField(tag);
            }
        }
    }
}
