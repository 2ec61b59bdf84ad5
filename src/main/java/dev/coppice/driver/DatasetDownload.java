package dev.coppice.driver;

import dev.coppice.lib.dataset.Snapshot;
import dev.coppice.lib.dataset.Splits;
import dev.coppice.lib.frame.FrameSettings;
import dev.coppice.lib.frame.export.DatasetReader;
import dev.coppice.lib.frame.export.TableWriter;
import dev.coppice.lib.storage.Storage;
import dev.coppice.messages.DriverRequest;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Writes a dataset to the service's socket, which holds the reading back when it is full and ends it when it closes. */
final class DatasetDownload {
    private static final int BUFFER_BYTES = 128 << 10;

    private final DriverRequest.Download request;
    private final OutputStream out;
    private @Nullable TableWriter writer;

    private DatasetDownload(DriverRequest.Download request, OutputStream out) {
        this.request = request;
        this.out = out;
    }

    static boolean run(DriverRequest.Download request, Storage storage, FrameSettings settings) {
        try (SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(request.socket()));
                DatasetReader reader = new DatasetReader(storage, settings, () -> {})) {
            new DatasetDownload(request, new BufferedOutputStream(Channels.newOutputStream(socket), BUFFER_BYTES))
                    .write(reader);
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(DatasetReader reader) throws IOException {
        Snapshot snapshot = request.snapshot();
        reader.read(snapshot, Splits.balance(snapshot, 1).getFirst(), request.columns(), batch -> {
            writer().rows().write(batch);
            out.flush();
        });
        writer().end().close();
        out.flush();
    }

    /** Nothing is written until the first rows have been read, so that a failure to read them can be the answer. */
    private TableWriter writer() throws IOException {
        if (writer == null) {
            writer = TableWriter.start(
                    out, request.snapshot().select(request.columns()), request.format(), request.formulas());
        }
        return writer;
    }
}
