package dev.coppice.lib.storage.s3;

import static dev.coppice.lib.storage.s3.S3Calls.call;
import static dev.coppice.lib.storage.s3.S3Calls.version;

import dev.coppice.lib.storage.Bucket;
import dev.coppice.lib.storage.CloudException;
import dev.coppice.lib.storage.Connection;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A bucket. A file's version is its ETag, since a listing has no other. */
public final class S3Bucket implements Bucket {
    private final S3Client client;
    private final String bucket;

    public S3Bucket(Connection connection, String bucket) {
        this.client = S3Clients.of(connection);
        this.bucket = bucket;
    }

    @Override
    public Entry find(String key) {
        HeadObjectResponse head = call(() -> {
            try {
                return client.headObject(request -> request.bucket(bucket).key(key));
            } catch (S3Exception e) {
                // An expired token is a 400, and the answer to a HEAD has no body to say so.
                throw e.statusCode() == 400 ? CloudException.denied(400) : e;
            }
        });
        return new Entry(key, head.contentLength(), version(head.eTag()), false);
    }

    /** The keys come percent-encoded, since XML cannot hold every character, and the SDK decodes them. */
    @Override
    public Page list(String prefix, Depth depth, @Nullable String from) {
        ListObjectsV2Response page = call(() -> client.listObjectsV2(request -> request.bucket(bucket)
                .prefix(prefix)
                .delimiter(depth == Depth.ONE_LEVEL ? "/" : null)
                .continuationToken(from)
                .encodingType(EncodingType.URL)));
        boolean more = Boolean.TRUE.equals(page.isTruncated());
        if (page.isTruncated() == null || (more && page.nextContinuationToken() == null)) {
            throw CloudException.unsupported("list with ListObjectsV2");
        }
        return new Page(
                page.contents().stream()
                        .map(item -> new Entry(item.key(), item.size(), version(item.eTag()), false))
                        .toList(),
                page.commonPrefixes().stream().map(CommonPrefix::prefix).toList(),
                more ? page.nextContinuationToken() : null);
    }

    /** The answer is checked too, since a store that passed over a header would otherwise give the wrong bytes. */
    @Override
    public byte[] read(String key, String version, long offset, int length) {
        return call(() -> {
            try (ResponseInputStream<GetObjectResponse> in = client.getObject(request -> request.bucket(bucket)
                    .key(key)
                    .ifMatch('"' + version + '"')
                    .range("bytes=" + offset + "-" + (offset + length - 1)))) {
                boolean same = version(in.response().eTag()).equals(version);
                if (!same || !isRange(in.response(), offset, length)) {
                    in.abort();
                    throw same ? CloudException.unsupported("read a range") : CloudException.answered(412, null);
                }
                byte[] bytes = new byte[length];
                if (in.readNBytes(bytes, 0, length) < length) {
                    throw CloudException.cutShort();
                }
                return bytes;
            }
        });
    }

    private static boolean isRange(GetObjectResponse answer, long offset, int length) {
        return answer.contentRange() == null
                ? offset == 0 && Long.valueOf(length).equals(answer.contentLength())
                : answer.contentRange().startsWith("bytes " + offset + "-" + (offset + length - 1) + "/");
    }

    @Override
    public Entry put(String key, byte[] content) {
        String tag = call(() -> client.putObject(
                        request -> request.bucket(bucket).key(key).contentMD5(S3Calls.md5(content)),
                        S3Calls.body(content)))
                .eTag();
        return new Entry(key, content.length, version(tag), false);
    }

    @Override
    public Upload upload(String key) {
        return new MultipartUpload(client, bucket, key);
    }

    @Override
    public void delete(Entry entry) {
        call(() -> client.deleteObject(request -> request.bucket(bucket).key(entry.key())));
    }
}
