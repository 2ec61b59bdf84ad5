package dev.coppice.lib.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.lib.drift.Baseline;
import dev.coppice.lib.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** Copies a stored bundle with another baseline, an entry at a time, so that an export holds no model in memory. */
public final class BaselineReplacement {
    private BaselineReplacement() {}

    /** It closes {@code bundle}, and leaves {@code out} open. */
    public static void copy(InputStream bundle, Baseline baseline, OutputStream out) throws IOException {
        try (ZipInputStream in = new ZipInputStream(bundle)) {
            ZipOutputStream zip = new ZipOutputStream(out);
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                if (!entry.getName().equals(ModelBundle.BASELINE)) {
                    zip.putNextEntry(new ZipEntry(entry.getName()));
                    in.transferTo(zip);
                }
            }
            zip.putNextEntry(new ZipEntry(ModelBundle.BASELINE));
            zip.write(Json.write(baseline).getBytes(UTF_8));
            zip.finish();
        }
    }
}
