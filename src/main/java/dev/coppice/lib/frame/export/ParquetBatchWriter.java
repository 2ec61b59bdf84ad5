package dev.coppice.lib.frame.export;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.io.CountingOutputStream;
import dev.coppice.lib.table.Batch;
import dev.coppice.lib.table.Column;
import dev.coppice.lib.table.ColumnType;
import dev.coppice.lib.table.Schema;
import dev.coppice.lib.table.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** Writes Parquet to a stream, holding one row group at a time. DuckDB writes only to files. */
final class ParquetBatchWriter {
    private static final long GROUP_BYTES = 32 << 20;
    private static final int MAX_GROUP_ROWS = 1 << 20;

    /** The dictionaries of all columns. Each takes several times its size while it is built, outside the group's count. */
    private static final int DICTIONARY_BYTES = 4 << 20;

    private record Row(Batch batch, int index) {}

    private final ParquetWriter<Row> writer;

    ParquetBatchWriter(OutputStream out, Schema schema) throws IOException {
        writer = new Builder(new StreamFile(out), schema)
                .withConf(new Configuration(false))
                .withCompressionCodec(CompressionCodecName.SNAPPY)
                .withRowGroupSize(GROUP_BYTES)
                .withRowGroupRowCountLimit(MAX_GROUP_ROWS)
                .withDictionaryPageSize(Math.min(1 << 20, DICTIONARY_BYTES / schema.size()))
                .withMinRowCountForPageSizeCheck(8)
                .withMaxRowCountForPageSizeCheck(1000)
                .withSizeStatisticsEnabled(false)
                .build();
    }

    void write(Batch batch) throws IOException {
        for (int row = 0; row < batch.rows(); row++) {
            writer.write(new Row(batch, row));
        }
    }

    void finish() throws IOException {
        writer.close();
    }

    private static Type field(Column column) {
        return (switch (column.type()) {
                    case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
                    case INTEGER -> Types.optional(PrimitiveTypeName.INT64);
                    case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE);
                    case STRING, UNSUPPORTED ->
                        Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
                    case TIMESTAMP ->
                        Types.optional(PrimitiveTypeName.INT64)
                                .as(LogicalTypeAnnotation.timestampType(false, LogicalTypeAnnotation.TimeUnit.MICROS));
                })
                .named(column.name());
    }

    private static final class Rows extends WriteSupport<Row> {
        private final Schema schema;
        private @Nullable RecordConsumer consumer;

        Rows(Schema schema) {
            this.schema = schema;
        }

        @Override
        @SuppressWarnings("deprecation") // It is abstract all the same.
        public WriteContext init(Configuration configuration) {
            return new WriteContext(
                    new MessageType(
                            "schema",
                            schema.columns().stream()
                                    .map(ParquetBatchWriter::field)
                                    .toList()),
                    Map.of());
        }

        @Override
        public void prepareForWrite(RecordConsumer next) {
            consumer = next;
        }

        @Override
        public void write(Row row) {
            RecordConsumer out = requireNonNull(consumer);
            out.startMessage();
            for (int i = 0; i < schema.size(); i++) {
                Values values = row.batch().columns().get(i);
                if (!values.isMissing(row.index())) {
                    Column column = schema.columns().get(i);
                    out.startField(column.name(), i);
                    add(out, values, column.type(), row.index());
                    out.endField(column.name(), i);
                }
            }
            out.endMessage();
        }

        private static void add(RecordConsumer out, Values values, ColumnType type, int row) {
            switch (values) {
                case Values.Doubles doubles -> out.addDouble(doubles.values()[row]);
                case Values.Longs longs when type == ColumnType.BOOLEAN -> out.addBoolean(longs.values()[row] != 0);
                case Values.Longs longs -> out.addLong(longs.values()[row]);
                case Values.Strings strings ->
                    out.addBinary(Binary.fromConstantByteArray(
                            requireNonNull(strings.values()[row]).getBytes(UTF_8)));
            }
        }
    }

    private static final class Builder extends ParquetWriter.Builder<Row, Builder> {
        private final Schema schema;

        Builder(OutputFile file, Schema schema) {
            super(file);
            this.schema = schema;
        }

        @Override
        protected Builder self() {
            return this;
        }

        @Override
        @SuppressWarnings("deprecation") // It is abstract all the same.
        protected WriteSupport<Row> getWriteSupport(Configuration configuration) {
            return new Rows(schema);
        }
    }

    private record StreamFile(OutputStream out) implements OutputFile {
        @Override
        public PositionOutputStream create(long blockSize) {
            CountingOutputStream counted = new CountingOutputStream(out);
            return new DelegatingPositionOutputStream(counted) {
                @Override
                public long getPos() {
                    return counted.getCount();
                }

                @Override
                public void close() throws IOException {
                    flush();
                }
            };
        }

        @Override
        public PositionOutputStream createOrOverwrite(long blockSize) {
            return create(blockSize);
        }

        @Override
        public boolean supportsBlockSize() {
            return false;
        }

        @Override
        public long defaultBlockSize() {
            return 0;
        }
    }
}
