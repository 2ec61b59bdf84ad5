package dev.coppice.lib.frame.cudf;

import ai.rapids.cudf.Table;
import java.util.List;

/** Says that rows which must be on the device together do not fit there. Nothing has been written of them yet. */
final class DeviceOverflowException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DeviceOverflowException() {
        super(null, null, false, false);
    }

    /** Adds a table, which it takes over, to a buffer that must stay on the device. */
    static void unlessHeld(TableBuffer buffer, Table table, DeviceBudget budget) {
        buffer.add(table);
        TableBuffer.relieve(List.of(buffer), budget.held(), (_, _) -> {
            throw new DeviceOverflowException();
        });
    }
}
