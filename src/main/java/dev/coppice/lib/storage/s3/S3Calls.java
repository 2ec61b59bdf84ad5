package dev.coppice.lib.storage.s3;

import dev.coppice.lib.storage.CloudException;
import java.io.ByteArrayInputStream;
import java.util.concurrent.Callable;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.utils.Md5Utils;

/** What the requests of a bucket and of its uploads share. */
final class S3Calls {
    private S3Calls() {}

    /** Makes one attempt. The SDK's exceptions stop here. */
    static <T> T call(Callable<T> request) {
        try {
            return request.call();
        } catch (Exception e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                switch (cause) {
                    case CloudException known -> throw known;
                    case AwsServiceException answered ->
                        throw CloudException.answered(
                                answered.statusCode(),
                                answered.awsErrorDetails() == null
                                        ? null
                                        : answered.awsErrorDetails().errorCode());
                    // The parser keeps the reason, such as a lost connection, out of the chain of causes.
                    case XMLStreamException unread
                    when unread.getNestedException() != null ->
                        throw CloudException.unanswered(unread.getNestedException());
                    default -> {}
                }
            }
            throw CloudException.unanswered(e);
        }
    }

    /** An ETag without its quotes, which some stores leave out in some answers. */
    static String version(@Nullable String tag) {
        if (tag == null) {
            throw CloudException.unsupported("give an ETag");
        }
        return tag.replace("\"", "");
    }

    static String md5(byte[] content) {
        return Md5Utils.md5AsBase64(content);
    }

    /** Unlike {@link RequestBody#fromBytes}, it makes no copy. */
    static RequestBody body(byte[] content) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(content), content.length, "application/octet-stream");
    }
}
