package dev.coppice.lib.frame.delta;

import dev.coppice.lib.dataset.DeltaTable;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import io.delta.kernel.Snapshot;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.util.List;

/** The schema of a Delta table's version, in Coppice's types. */
record DeltaSchema(Snapshot snapshot) {
    DeltaTable.Mapping mapping() {
        return switch (ColumnMapping.getColumnMappingMode(snapshot.getTableProperties())) {
            case NONE -> DeltaTable.Mapping.NONE;
            case NAME -> DeltaTable.Mapping.NAME;
            case ID -> DeltaTable.Mapping.ID;
        };
    }

    List<DeltaTable.Field> fields() {
        return fields(
                snapshot.getSchema(),
                snapshot.getPartitionColumnNames().stream().map(Schema::key).toList());
    }

    private List<DeltaTable.Field> fields(StructType struct, List<String> partitions) {
        return struct.fields().stream()
                .map(field -> field(field, partitions.contains(Schema.key(field.getName()))))
                .toList();
    }

    private DeltaTable.Field field(StructField field, boolean partition) {
        DeltaTable.Mapping mapping = mapping();
        return new DeltaTable.Field(
                field.getName(),
                mapping == DeltaTable.Mapping.NONE ? field.getName() : ColumnMapping.getPhysicalName(field),
                mapping == DeltaTable.Mapping.ID ? ColumnMapping.getColumnId(field) : null,
                type(field.getDataType()),
                partition,
                holdsStruct(field.getDataType()),
                field.getDataType() instanceof StructType struct ? fields(struct, List.of()) : List.of());
    }

    private static boolean holdsStruct(DataType type) {
        return switch (type) {
            case ArrayType array -> holdsStruct(array.getElementType());
            case MapType map -> holdsStruct(map.getKeyType()) || holdsStruct(map.getValueType());
            default -> type instanceof StructType;
        };
    }

    private static ColumnType type(DataType type) {
        return switch (type) {
            case BooleanType _ -> ColumnType.BOOLEAN;
            case ByteType _, ShortType _, IntegerType _, LongType _ -> ColumnType.INTEGER;
            case FloatType _, DoubleType _, DecimalType _ -> ColumnType.DOUBLE;
            case DateType _, TimestampType _, TimestampNTZType _ -> ColumnType.TIMESTAMP;
            case StringType _ -> ColumnType.STRING;
            default -> ColumnType.UNSUPPORTED;
        };
    }
}
