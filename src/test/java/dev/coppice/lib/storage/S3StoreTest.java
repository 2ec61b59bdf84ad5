package dev.coppice.lib.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.error.ErrorCode;
import dev.coppice.testing.Faults;
import dev.coppice.testing.Faults.Fault;
import dev.coppice.testing.S3Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class S3StoreTest extends CloudStoreTest<S3Server> {
    S3StoreTest() throws IOException {
        super(new S3Server());
    }

    private StoredFile writeLarge() {
        return store().write(folder().child("large"), new ByteArrayInputStream(new byte[CloudStore.BLOCK_BYTES + 1]));
    }

    private static boolean completes(Faults.Request request) {
        return request.method().equals("POST") && request.uri().contains("uploadId=");
    }

    @Test
    void takesHadoopsSchemes() {
        StoredFile file = write("a.csv", "1");

        assertThat(storage(connection).resolve(List.of(bucket + "/a.csv", bucket.replace("s3:", "s3a:")), "lake", null))
                .containsExactly(file);
    }

    @Test
    void passesOverFolderMarkersAndKeysThatAreNoPaths() {
        Stream.of("a/", "a/b/", "a/../x").forEach(key -> server.put(bucket, key, new byte[1]));
        write("a/b/\u0001 +", "1");

        assertThat(glob("a")).isEqualTo("a/b/\u0001 +");
        assertThat(glob("a/*/*")).isEqualTo("a/b/\u0001 +");
    }

    @Test
    void findsTheBucketsRegion() {
        Storage storage = storage(server.connection("lost", connection.credential(), null));

        StoredFile file = storage.write(storage.target(bucket + "/file", "lost"), bytes("found"));

        assertThat(storage.open(file, 0, 9)).hasContent("found");
        assertThat(server.faults.requests())
                .filteredOn(request -> request.authorization().contains("us-east-1"))
                .hasSize(1);
    }

    @Test
    void refusesAnotherKeyAndAnOldToken() {
        Secret secret = new Secret(S3Server.SECRET);
        Storage storage = storage(
                server.connection("other", new Credential.AccessKey("OTHER", secret, null), S3Server.REGION),
                server.connection(
                        "old", new Credential.AccessKey(S3Server.KEY, secret, new Secret("old")), S3Server.REGION));

        assertFails(
                () -> storage.resolve(List.of(bucket), "other", null),
                ErrorCode.ACCESS_DENIED,
                "'other' was denied (HTTP 403 InvalidAccessKeyId)");
        assertFails(
                () -> storage.resolve(List.of(bucket), "old", null),
                ErrorCode.ACCESS_DENIED,
                "'old' was denied (HTTP 400 ExpiredToken)");
        assertFails(
                () -> storage.resolve(List.of(bucket + "/file"), "old", null),
                ErrorCode.ACCESS_DENIED,
                "'old' was denied (HTTP 400)");
    }

    @Test
    void aStoreThatPassesOverAHeaderGivesNoWrongBytes() {
        StoredFile first = write("file", "0123");
        StoredFile second = write("file", "4567");
        server.ignored.addAll(List.of("If-Match", "Range"));

        assertFails(() -> read(first, 0, 4), ErrorCode.FILE_CHANGED, "it has changed since");
        assertFails(() -> read(second, 1, 2), ErrorCode.STORAGE_FAILED, "the store does not read a range");
        assertThat(read(second, 0, 4)).isEqualTo("4567");
    }

    @Test
    void aLargeWriteThatFailsLeavesNoParts() {
        server.faults.inject(request -> request.uri().contains("partNumber=2"), Fault.DENIED);

        assertFails(this::writeLarge, ErrorCode.ACCESS_DENIED, "may write there");

        assertThat(server.openUploads()).isEmpty();
    }

    @Test
    void aLargeWriteThatIsCancelledLeavesNoParts() {
        Thread writer = Thread.currentThread();
        server.faults.before(request -> {
            if (request.uri().contains("partNumber=1")) {
                writer.interrupt();
            }
        });

        assertFails(this::writeLarge, ErrorCode.CANCELLED, "");

        assertThat(Thread.interrupted()).isTrue();
        assertThat(server.openUploads()).isEmpty();
    }

    @Test
    void aCommitWhoseAnswerIsLostHasSucceeded() {
        server.faults.inject(S3StoreTest::completes, Fault.CUT_SHORT);

        StoredFile file = writeLarge();

        assertThat(server.faults.requests()).filteredOn(S3StoreTest::completes).hasSize(2);
        assertThat(list(folder())).containsExactly(file);
    }

    @Test
    void anUploadThatTheStoreHasDroppedIsNotTakenForTheOldFile() {
        StoredFile old = writeLarge();
        server.faults.before(request -> server.openUploads().removeIf(_ -> completes(request)));

        assertFails(this::writeLarge, ErrorCode.STORAGE_FAILED, "HTTP 404 NoSuchUpload");

        assertThat(list(folder())).containsExactly(old);
    }
}
