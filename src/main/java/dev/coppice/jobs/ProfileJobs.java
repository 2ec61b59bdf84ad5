package dev.coppice.jobs;

import dev.coppice.spec.DriverRequest;
import java.util.Map;
import dev.coppice.spec.ProfileRequest;
import jakarta.inject.Singleton;
import dev.coppice.spec.Snapshot;
import static java.util.Objects.requireNonNull;

/** {@code profile} jobs, which leave nothing but their result. */
@Singleton
final class ProfileJobs implements JobKind<ProfileRequest> {
    @Override
    public Class<ProfileRequest> requestType() {
        return ProfileRequest.class;
    }

    @Override
    public void check(ProfileRequest request, Map<String, Snapshot> inputs) {
        request.chosen(request.plan(requireNonNull(inputs.get(request.dataset()))));
    }

    @Override
    public void run(ProfileRequest request, Attempt attempt) {
        attempt.succeed(attempt.ask(new DriverRequest.Profile(request, requireNonNull(attempt.inputs().get(request.dataset())))));
    }
}
