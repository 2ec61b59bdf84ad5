package dev.coppice.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.coppice.error.CoppiceException;
import dev.coppice.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The contract of every store. */
abstract class ObjectStoreTest {
    abstract ObjectStore store();

    /** An empty folder, new for each test. */
    abstract Location folder();

    @Test
    void listsWhatWasWrittenInOrderAtAnyDepth() {
        StoredFile last = write("z", "1");
        StoredFile deep = write("a/b c/d+é%20*.csv", "22");
        write("ab", "3");

        assertThat(list(folder())).hasSize(3).startsWith(deep).endsWith(last);
        assertThat(list(folder().child("a"))).containsExactly(deep);
        assertThat(list(last.location())).containsExactly(last);
        assertThat(deep.bytes()).isEqualTo(2);
    }

    @Test
    void listsNothingWhereNothingIs() {
        write("file", "1");
        assertThat(list(folder().child("absent"))).isEmpty();
        assertThat(list(folder().child("file/below"))).isEmpty();
    }

    @Test
    void leavesOutRejectedFolders() {
        StoredFile kept = write("keep/a", "1");
        write("skip/deeper/b", "1");
        assertThat(store().list(folder(), each -> !each.path().endsWith("/skip")))
                .containsExactly(kept);
    }

    @Test
    void readsRanges() throws IOException {
        Location digits = write("digits", "0123456789").location();
        assertThat(read(digits, 0, Long.MAX_VALUE)).isEqualTo("0123456789");
        assertThat(read(digits, 3, 4)).isEqualTo("3456");
        assertThat(read(digits, 8, 100)).isEqualTo("89");
        assertThat(read(digits, 10, 1)).isEmpty();
        assertThat(read(digits, 2, 0)).isEmpty();
    }

    @Test
    void readingNothingSaysSo() {
        assertThatThrownBy(() -> read(folder().child("absent"), 0, 1))
                .isInstanceOfSatisfying(
                        CoppiceException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.FILE_NOT_FOUND));
    }

    @Test
    void anUnfinishedWriteIsInvisibleAndAFailedOneLeavesTheOldFile() throws IOException {
        StoredFile old = write("file", "old");
        List<StoredFile> seenMidway = new ArrayList<>();
        InputStream breaking = new InputStream() {
            @Override
            public int read() throws IOException {
                return read(new byte[1], 0, 1);
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                seenMidway.addAll(list(folder()));
                throw new IOException("connection lost");
            }
        };

        assertThatThrownBy(() -> store().write(old.location(), new SequenceInputStream(bytes("newer"), breaking)))
                .hasMessage("Cannot write " + old.location() + ": connection lost.");
        assertThat(seenMidway).containsExactly(old);
        assertThat(list(folder())).containsExactly(old);
        assertThat(read(old.location(), 0, 100)).isEqualTo("old");
    }

    @Test
    void aWriteReplaces() throws IOException {
        write("file", "a long text");
        assertThat(read(write("file", "short").location(), 0, 100)).isEqualTo("short");
    }

    @Test
    void deletesFilesFoldersAndNothing() {
        write("a/b/c", "1");
        write("d", "1");
        StoredFile kept = write("ab", "1");
        List.of("a", "d", "absent").forEach(name -> store().delete(folder().child(name)));
        assertThat(list(folder())).containsExactly(kept);
    }

    private StoredFile write(String path, String text) {
        return store().write(folder().child(path), bytes(text));
    }

    private List<StoredFile> list(Location location) {
        return store().list(location, _ -> true);
    }

    private String read(Location location, long offset, long length) throws IOException {
        try (InputStream in = store().read(location, offset, length)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    static InputStream bytes(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}
