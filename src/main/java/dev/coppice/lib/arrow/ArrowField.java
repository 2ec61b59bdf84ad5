package dev.coppice.lib.arrow;

import dev.coppice.lib.table.Column;

/** A column of Arrow data. A struct's fields are columns, named {@code struct.field}. */
public record ArrowField(String name, ArrowType type) {
    public static ArrowField of(Column column) {
        return new ArrowField(column.name(), ArrowType.of(column.type()));
    }
}
