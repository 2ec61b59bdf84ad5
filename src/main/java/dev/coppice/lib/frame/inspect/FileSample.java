package dev.coppice.lib.frame.inspect;

import dev.coppice.lib.frame.duckdb.scan.ParquetFooter;

/** All that registration reads of one file. */
sealed interface FileSample permits FileSample.Inspected, FileSample.Footer, JsonSample {
    record Inspected(FileFacts facts) implements FileSample {}

    record Footer(ParquetFooter.Copy copy) implements FileSample {}
}
