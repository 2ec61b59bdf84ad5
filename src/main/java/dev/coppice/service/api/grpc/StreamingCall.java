package dev.coppice.service.api.grpc;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.error.Problem;
import dev.coppice.service.api.Problems;
import dev.coppice.service.api.transport.Bodies;
import dev.coppice.service.api.transport.MessageReader.Message;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** A call with a stream each way. Its messages are answered one after another, and one that fails does not end it. */
final class StreamingCall extends GrpcCall {
    private final Function<Problem, ProtoWriter> refusal;
    private boolean answering;
    private boolean stopping;

    /** {@code refusal} makes the answer to a message that has failed. */
    StreamingCall(
            RoutingContext routing,
            GrpcMethod method,
            Function<Problem, ProtoWriter> refusal,
            Bodies bodies,
            Executor codecs) {
        super(routing, method, bodies, codecs);
        this.refusal = refusal;
    }

    @Override
    public void message(Message message) {
        answering = true;
        answer(
                message,
                this::answered,
                failure -> write(refusal.apply(Problems.describe(failure, request)), this::answered, this::fail));
    }

    private void answered() {
        answering = false;
        if (stopping) {
            stop();
        } else {
            reader.next();
        }
    }

    /** From any thread: ends the call once the present message has its answer. */
    void stop() {
        onLoop(() -> {
            stopping = true;
            if (!answering) {
                fail(new CoppiceException(ErrorCode.UNAVAILABLE, "The service is stopping. Open the stream again."));
            }
        });
    }

    @Override
    public void ended() {
        succeed();
    }

    @Override
    public boolean allowsSilence() {
        return true;
    }
}
