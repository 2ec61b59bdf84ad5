package dev.coppice.lib.model;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Limit;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The files of a zip that a user sends. */
final class ZippedFiles {
    private ZippedFiles() {}

    /** Each file by its path, to be unpacked when it is asked for. A zip that unpacks to more than a model may take is refused. */
    static Map<String, Supplier<byte[]>> of(byte[] archive) {
        Map<String, Supplier<byte[]>> files = new HashMap<>();
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(archive))) {
            long left = Limit.MODEL_SIZE.value() + 1;
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                left -= zip.skip(left);
                if (left == 0) {
                    throw Limit.MODEL_SIZE.exceeded("The zip, unpacked,");
                }
                String name = entry.getName();
                // Windows PowerShell writes backslashes.
                files.put(name.replace('\\', '/'), () -> unpack(archive, name));
            }
        } catch (IOException | IllegalArgumentException e) {
            throw damaged(e);
        }
        return files;
    }

    private static byte[] unpack(byte[] archive, String name) {
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(archive))) {
            ZipEntry entry = zip.getNextEntry();
            while (entry != null && !entry.getName().equals(name)) {
                entry = zip.getNextEntry();
            }
            return zip.readAllBytes();
        } catch (IOException e) {
            throw damaged(e);
        }
    }

    private static CoppiceException damaged(Exception cause) {
        return new CoppiceException(
                ErrorCode.INVALID_MODEL,
                "Cannot read the zip: it is cut short or damaged. Export or zip it again.",
                cause);
    }
}
