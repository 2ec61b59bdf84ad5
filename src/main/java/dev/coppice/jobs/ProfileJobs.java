package dev.coppice.jobs;

import static java.util.Objects.requireNonNull;

import dev.coppice.spec.DriverRequest;
import dev.coppice.spec.ProfileRequest;
import jakarta.inject.Singleton;

/** {@code profile} jobs, which leave nothing but their result. */
@Singleton
final class ProfileJobs implements JobKind<ProfileRequest> {
    @Override
    public Class<ProfileRequest> requestType() {
        return ProfileRequest.class;
    }

    @Override
    public void check(ProfileRequest request, Pinned pinned) {
        request.chosen(request.plan(requireNonNull(pinned.inputs().get(request.dataset()))));
    }

    @Override
    public void run(ProfileRequest request, Attempt attempt) {
        attempt.succeed(attempt.ask(new DriverRequest.Profile(
                request, requireNonNull(attempt.inputs().get(request.dataset())))));
    }
}
