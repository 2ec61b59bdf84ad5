package dev.coppice.lib.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.ByteStreams;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The machine's file system. Which of its folders may be used is for {@link LocalRoots} to say. */
final class LocalStore implements ObjectStore {
    private static final String UNFINISHED = ".coppice-unfinished-";

    @Override
    public Optional<StoredFile> find(Location location) {
        Path path = Path.of(location.path());
        try {
            BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
            return attributes.isRegularFile() ? Optional.of(describe(location, attributes)) : Optional.empty();
        } catch (IOException e) {
            if (isAbsent(path, e)) {
                return Optional.empty();
            }
            throw failure("read", location, e);
        }
    }

    static boolean isSameFile(Location one, Location other) {
        try {
            return Files.isSameFile(Path.of(one.path()), Path.of(other.path()));
        } catch (IOException e) {
            throw failure("read", one, e);
        }
    }

    private static boolean isAbsent(Path path, IOException failure) {
        return !(failure instanceof AccessDeniedException) && !Files.exists(path);
    }

    @Override
    public List<StoredFile> list(Location location, Search search) {
        Path start = Path.of(location.path());
        List<StoredFile> files = new ArrayList<>();
        var visitor = new SimpleFileVisitor<Path>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                return wanted(folder) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (attributes.isRegularFile()
                        && !file.equals(start)
                        && !file.getFileName().toString().startsWith(UNFINISHED)) {
                    StoredFile found = describe(Location.local(file), attributes);
                    if (search.takes(found)) {
                        files.add(found);
                    }
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path path, IOException e) {
                if (isAbsent(path, e) || e instanceof FileSystemLoopException || !wanted(path)) {
                    return FileVisitResult.CONTINUE;
                }
                throw failure("read", Location.local(path), e);
            }

            private boolean wanted(Path folder) {
                return folder.equals(start) || search.enters(Location.local(folder));
            }
        };
        try {
            Files.walkFileTree(start, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, visitor);
        } catch (IOException e) {
            throw failure("list", location, e);
        }
        files.sort(Comparator.comparing(file -> file.location().uri()));
        return files;
    }

    @Override
    public InputStream read(StoredFile file, long offset, long length) {
        file.verify(this);
        Location location = file.location();
        try {
            FileChannel channel = FileChannel.open(Path.of(location.path()));
            return ByteStreams.limit(Channels.newInputStream(channel.position(offset)), length);
        } catch (IOException e) {
            throw failure("read", location, e);
        }
    }

    @Override
    public StoredFile write(Location location, InputStream content) {
        Path target = Path.of(location.path());
        Path unfinished = target.resolveSibling(unfinishedPrefix(target) + UUID.randomUUID());
        try {
            createFolder(parent(target));
            try (FileChannel channel = FileChannel.open(unfinished, CREATE_NEW, WRITE)) {
                content.transferTo(Channels.newOutputStream(channel));
                channel.force(true);
                BasicFileAttributes attributes = Files.readAttributes(unfinished, BasicFileAttributes.class);
                Files.move(unfinished, target, StandardCopyOption.ATOMIC_MOVE);
                sync(parent(target));
                return describe(location, attributes);
            } finally {
                Files.deleteIfExists(unfinished);
            }
        } catch (IOException e) {
            throw failure("write", location, e);
        }
    }

    @Override
    public StoredFile move(Path file, Location location) {
        Path target = Path.of(location.path());
        try {
            createFolder(parent(target));

            sync(file);
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            Files.move(file, target, StandardCopyOption.ATOMIC_MOVE);
            sync(parent(target));
            return describe(location, attributes);
        } catch (AtomicMoveNotSupportedException e) {
            return ObjectStore.super.move(file, location);
        } catch (IOException e) {
            throw failure("write", location, e);
        }
    }

    @Override
    public void delete(Location location) {
        Path start = Path.of(location.path());
        if (!Files.exists(start, LinkOption.NOFOLLOW_LINKS)) {
            deleteUnfinished(location, start);
            return;
        }
        try (Stream<Path> paths = Files.walk(start)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            throw failure("delete", location, e);
        }
    }

    /** What a process left that died while it wrote this file. */
    private static void deleteUnfinished(Location location, Path target) {
        if (!Files.isDirectory(parent(target))) {
            return;
        }
        try (DirectoryStream<Path> parts = Files.newDirectoryStream(parent(target), unfinishedPrefix(target) + "*")) {
            for (Path part : parts) {
                Files.deleteIfExists(part);
            }
        } catch (IOException e) {
            throw failure("delete", location, e);
        }
    }

    private static String unfinishedPrefix(Path target) {
        return UNFINISHED
                + UUID.nameUUIDFromBytes(target.getFileName().toString().getBytes(UTF_8)) + "-";
    }

    /** A new folder survives a crash only once its parent has been synced. */
    private static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            createFolder(parent(folder));
            Files.createDirectories(folder);
            sync(parent(folder));
        }
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    private static Path parent(Path path) {
        return Objects.requireNonNull(path.getParent());
    }

    private static StoredFile describe(Location location, BasicFileAttributes attributes) {
        long modified = attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS);
        return new StoredFile(location, attributes.size(), Long.toString(modified, Character.MAX_RADIX));
    }

    private static CoppiceException failure(String verb, Location location, IOException cause) {
        String start = "Cannot %s %s: ".formatted(verb, location);
        return switch (cause) {
            case NoSuchFileException _ ->
                new CoppiceException(ErrorCode.FILE_NOT_FOUND, start + "there is no such file.", cause);
            case AccessDeniedException _ ->
                new CoppiceException(
                        ErrorCode.ACCESS_DENIED,
                        start + "permission denied. Grant it to the user that Coppice runs as.",
                        cause);
            case IOException full
            when String.valueOf(full.getMessage()).matches(".*(No space left|quota exceeded).*") ->
                new CoppiceException(ErrorCode.DISK_FULL, start + "the disk is full. Free some of it.", cause);
            default -> new CoppiceException(ErrorCode.STORAGE_FAILED, start + cause.getMessage() + ".", cause);
        };
    }
}
