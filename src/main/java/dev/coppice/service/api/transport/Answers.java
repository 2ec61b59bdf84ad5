package dev.coppice.service.api.transport;

import dev.coppice.lib.error.CoppiceException;
import io.vertx.core.Context;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.impl.ConnectionBase;
import jakarta.inject.Singleton;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Sends large answers with back pressure, and counts the memory of those that their clients have yet to read. */
@Singleton
public final class Answers {
    private static final Logger LOG = Logger.getLogger(Answers.class);

    /** A smaller answer fits in its socket's buffer. */
    static final int LARGE_BYTES = 64 << 10;

    private final Bodies bodies;

    Answers(Bodies bodies) {
        this.bodies = bodies;
    }

    /**
     * The answer as a download, if it is large.
     *
     * @throws CoppiceException if too many others wait to be read, and its request has changed nothing
     */
    public Optional<Download> ifLarge(HttpServerRequest request, byte[] answer) {
        if (answer.length <= LARGE_BYTES) {
            return Optional.empty();
        }
        if (request.method().equals(HttpMethod.GET) || Bodies.isPrediction(request)) {
            checkRoom(request, answer.length);
        }
        return Optional.of(Download.of(answer));
    }

    /** Refuses an answer that would hold so many bytes, if too many others wait to be read. */
    public void checkRoom(HttpServerRequest request, long bytes) {
        BodyMemory budget = bodies.budget(request);
        if (!budget.hasRoom(bytes)) {
            throw budget.full();
        }
    }

    /**
     * Sends an answer, and may be called from any thread. {@code whenDone} runs once it has been sent or abandoned.
     */
    public void send(HttpServerRequest request, Download download, Runnable whenDone) {
        HttpServerResponse response = request.response();
        if (download.length() < 0) {
            response.setChunked(true);
        } else {
            response.putHeader(HttpHeaders.CONTENT_LENGTH, Long.toString(download.length()));
        }
        BodyMemory.Share share = bodies.budget(request).new Share();
        var _ = share.resize(download.heldBytes());
        Context context = ((ConnectionBase) request.connection()).getContext();
        Thread.ofVirtual().name("download").start(() -> {
            try (share) {
                AnswerStream stream = new AnswerStream(response, context, bodies.timeout());
                OutputStream out = new BufferedOutputStream(stream, LARGE_BYTES / 2);
                download.content().writeTo(out);
                out.flush();
                stream.finish();
            } catch (IOException | RuntimeException e) {
                if (!(e instanceof AnswerStream.ClientGoneException)) {
                    LOG.warnf(
                            "The answer to %s broke off. %s",
                            request.path(), CoppiceException.from(e).getMessage());
                }
                context.runOnContext(_ -> ClientTimeout.hangUp(request));
            } finally {
                context.runOnContext(_ -> whenDone.run());
            }
        });
    }
}
