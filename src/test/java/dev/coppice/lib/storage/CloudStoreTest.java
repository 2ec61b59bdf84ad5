package dev.coppice.lib.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.error.ErrorCode;
import dev.coppice.testing.CloudServer;
import dev.coppice.testing.Faults.Fault;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every cloud must do beyond the contract of a store, through its real SDK. */
abstract class CloudStoreTest<S extends CloudServer> extends ObjectStoreTest {
    final S server;
    final String bucket;
    final Connection connection;

    private final Location top;
    private final CloudStore store;

    CloudStoreTest(S server) {
        this.server = server;
        bucket = server.newBucket();
        connection = server.connection("lake");
        top = new Location(bucket, "lake");
        store = new Connections(List.of(connection)).store(top);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Override
    final CloudStore store() {
        return store;
    }

    @Override
    final Location folder() {
        return top;
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "DENIED")
    void triesAgainAfter(Fault fault) {
        StoredFile file = write("a/file", "0123456789");

        despite(fault, () -> assertThat(read(file, 2, 6)).isEqualTo("234567"));
        despite(fault, () -> assertThat(list(folder())).containsExactly(file));
        despite(fault, () -> assertThat(store.find(file.location())).contains(file));
        despite(fault, () -> assertThat(read(write("other", "new"), 0, 9)).isEqualTo("new"));
    }

    private void despite(Fault fault, Runnable check) {
        server.faults.inject(_ -> true, fault);
        check.run();
        assertThat(server.faults.allInjected()).isTrue();
    }

    @Test
    void aLargeWriteGoesOnAfterFaults() {
        byte[] content = random(2 * CloudStore.BLOCK_BYTES + 5);
        server.faults.inject(request -> request.method().equals("PUT"), Fault.BUSY, Fault.DROPPED);

        StoredFile file = store.write(folder().child("large"), new ByteArrayInputStream(content));

        assertThat(server.faults.allInjected()).isTrue();
        assertThat(store.readRange(file, content.length - 9, 9))
                .isEqualTo(Arrays.copyOfRange(content, content.length - 9, content.length));
    }

    @Test
    void givesUpAfterItsAttempts() {
        StoredFile file = write("file", "1");
        server.faults.reset();
        server.faults.inject(_ -> true, Fault.BUSY, Fault.THROTTLED, Fault.BUSY, Fault.BUSY);

        assertFails(
                () -> read(file, 0, 1),
                ErrorCode.STORAGE_UNAVAILABLE,
                "Cannot read " + bucket
                        + "/file: the store is unreachable or busy; attempt 3 was the last (HTTP 503). Try again later.");
        assertThat(server.faults.requests()).hasSize(3);
    }

    @Test
    void aDeniedFileIsNotTriedAgain() {
        StoredFile file = write("file", "1");
        server.faults.inject(_ -> true, Fault.DENIED);

        assertFails(
                () -> read(file, 0, 1),
                ErrorCode.ACCESS_DENIED,
                "Cannot read " + bucket
                        + "/file: the connection 'lake' was denied (HTTP 403). Check that its credential is current, and may read there.");
    }

    @Test
    void aMissingBucketHasItsOwnMessage() {
        String absent = bucket.replaceFirst("://", "://no-");

        assertFails(
                () -> storage(connection).resolve(List.of(absent + "/*.csv"), "lake", null),
                ErrorCode.FILE_NOT_FOUND,
                "there is no such " + (connection.cloud() == Cloud.AZURE ? "container" : "bucket")
                        + ". Check its name.");
    }

    @Test
    void readsPublicDataAnonymouslyAndNoOther() {
        write("file", "1");
        String open = server.newPublicBucket();
        Storage storage = storage(
                connection,
                new Connection(
                        "nobody",
                        connection.cloud(),
                        new Credential.Anonymous(),
                        connection.account(),
                        connection.endpoint(),
                        1));
        storage.write(storage.target(open + "/a/file", "lake"), bytes("public"));
        server.faults.reset();

        StoredFile file =
                storage.resolve(List.of(open + "/*/f*"), "nobody", null).getFirst();

        assertThat(storage.open(file, 0, 99)).hasContent("public");
        assertThat(server.faults.requests())
                .allMatch(request ->
                        request.authorization().equals("null") && !request.uri().contains("sig="));
        assertFails(
                () -> storage.resolve(List.of(bucket + "/file"), "nobody", null),
                ErrorCode.ACCESS_DENIED,
                "'nobody' was denied");
    }

    @Test
    void aGlobListsOnlyTheFoldersThatCanMatch() {
        Stream.of("y=1/m=1/a", "y=1/m=2/a", "y=2/m=1/a", "other/m=1/a").forEach(name -> write(name, "x"));
        server.faults.reset();

        assertThat(glob("y=1*/m=1*/*")).isEqualTo("y=1/m=1/a");

        assertThat(server.faults.requests())
                .extracting(request -> Percent.decode(request.uri()).replaceFirst(".*prefix=([^&]*).*", "$1"))
                .containsExactly("y=1", "y=1/m=1", "y=1/m=1/");
    }

    @Test
    void holdsWhatCoppiceStores() {
        Storage storage =
                new Storage(new StorageSettings(bucket + "/root", "lake", List.of(), List.of(connection), null));

        StoredFile file = storage.write(Location.stored("models/1"), bytes("trees"));

        assertThat(glob("**")).isEqualTo("root/models/1");
        assertThat(storage.list(Location.stored("models"))).containsExactly(file);
        assertThat(storage.open(file.location())).hasContent("trees");
        assertFails(
                () -> storage.target(bucket + "/root/models", "lake"),
                ErrorCode.ACCESS_DENIED,
                "Coppice keeps its own files there");
        storage.delete(Location.stored("models"));
        assertThat(list(folder())).isEmpty();
    }

    static Storage storage(Connection... connections) {
        return new Storage(new StorageSettings("/unused", null, List.of(), List.of(connections), null));
    }
}
