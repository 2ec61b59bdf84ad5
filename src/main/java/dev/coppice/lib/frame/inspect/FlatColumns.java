package dev.coppice.lib.frame.inspect;

import dev.coppice.lib.csv.Warnings;
import dev.coppice.lib.csv.inference.ColumnNaming;
import dev.coppice.lib.csv.inference.InferredColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * A file's tree of columns as a flat list. A struct gives way to its fields, named as in {@code address.city}, unless
 * the request gives the struct itself a type.
 *
 * @param sources one for each of the fields; none for CSV, whose fields are found by their position
 * @param width the file's top-level columns
 */
record FlatColumns(List<InferredColumn> fields, List<FieldSource> sources, int width) {
    private record Leaf(FieldNode node, String name, int nameIndex) {}

    /** Top-level columns are named first, so that a nested field never takes the name of one. */
    static FlatColumns of(List<FieldNode> tree, int width, ColumnNaming naming, String file, Warnings warnings) {
        List<String> names = new ArrayList<>(tree.stream().map(FieldNode::name).toList());
        List<String> topLevel = ColumnNaming.distinct(names);
        List<Leaf> leaves = new ArrayList<>();
        for (int i = 0; i < tree.size(); i++) {
            FieldNode node = tree.get(i);
            if (isColumn(node, topLevel.get(i), naming)) {
                leaves.add(new Leaf(node, node.name(), i));
            }
            addFields(node, topLevel.get(i), naming, names, leaves);
        }
        List<String> columns = naming.columns(names, file, warnings);
        return new FlatColumns(
                leaves.stream()
                        .map(leaf -> new InferredColumn(
                                leaf.name,
                                columns.get(leaf.nameIndex),
                                leaf.node.type(),
                                leaf.node.form(),
                                0,
                                InferredColumn.Text.OTHER))
                        .toList(),
                leaves.stream().map(leaf -> leaf.node.source()).toList(),
                width);
    }

    private static void addFields(
            FieldNode struct, String prefix, ColumnNaming naming, List<String> names, List<Leaf> leaves) {
        if (naming.declares(prefix)) {
            return;
        }
        for (FieldNode field : struct.children()) {
            String name = prefix + "." + field.name().strip();
            if (isColumn(field, name, naming)) {
                leaves.add(new Leaf(field, name, names.size()));
                names.add(name);
            }
            addFields(field, name, naming, names, leaves);
        }
    }

    private static boolean isColumn(FieldNode node, String name, ColumnNaming naming) {
        return node.children().isEmpty() || naming.declares(name);
    }
}
