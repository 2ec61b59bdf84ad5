package dev.coppice.lib.storage.s3;

import static dev.coppice.lib.storage.s3.S3Calls.call;
import static dev.coppice.lib.storage.s3.S3Calls.version;

import dev.coppice.lib.storage.Bucket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** A large file on its way to S3, a part for each block. */
final class MultipartUpload implements Bucket.Upload {
    /** S3 takes 10,000 parts. Those after the first 2,000 are larger, so that a file may have 265 GB. */
    private static final int SMALL_PARTS = 2000;

    private static final int LARGE_PART_BYTES = 32 << 20;

    /** The name of the metadata by which this upload knows its own file. */
    private static final String MARK = "coppice-upload";

    private final S3Client client;
    private final String bucket;
    private final String key;
    private final String mark = UUID.randomUUID().toString();
    private final String id;
    private final List<CompletedPart> parts = new ArrayList<>();
    private long bytes;

    MultipartUpload(S3Client client, String bucket, String key) {
        this.client = client;
        this.bucket = bucket;
        this.key = key;
        id = call(() -> client.createMultipartUpload(
                        request -> request.bucket(bucket).key(key).metadata(Map.of(MARK, mark))))
                .uploadId();
    }

    @Override
    public int blockBytes(int number) {
        return number < SMALL_PARTS ? Bucket.Upload.super.blockBytes(number) : LARGE_PART_BYTES;
    }

    @Override
    public void put(int number, byte[] block) {
        String tag = call(() -> client.uploadPart(
                        request -> request.bucket(bucket)
                                .key(key)
                                .uploadId(id)
                                .partNumber(number + 1)
                                .contentMD5(S3Calls.md5(block)),
                        S3Calls.body(block)))
                .eTag();
        parts.add(CompletedPart.builder().partNumber(number + 1).eTag(tag).build());
        bytes += block.length;
    }

    @Override
    public Bucket.Entry commit(int blocks) {
        return new Bucket.Entry(key, bytes, version(call(this::complete)), false);
    }

    /** Returns the ETag. An earlier attempt whose answer was lost may have ended the upload already. */
    private String complete() {
        try {
            return client.completeMultipartUpload(request ->
                            request.bucket(bucket).key(key).uploadId(id).multipartUpload(upload -> upload.parts(parts)))
                    .eTag();
        } catch (S3Exception refusal) {
            if (refusal.statusCode() != 404) {
                throw refusal;
            }
            HeadObjectResponse file;
            try {
                file = client.headObject(request -> request.bucket(bucket).key(key));
            } catch (NoSuchKeyException _) {
                throw refusal;
            }
            if (!mark.equals(file.metadata().get(MARK))) {
                throw refusal;
            }
            return file.eTag();
        }
    }

    /** S3 would keep the parts, and charge for them. */
    @Override
    public void abort() {
        call(() -> client.abortMultipartUpload(
                request -> request.bucket(bucket).key(key).uploadId(id)));
    }
}
