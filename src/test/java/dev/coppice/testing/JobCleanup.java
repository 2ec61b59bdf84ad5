package dev.coppice.testing;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Cancels the jobs that a failed test left on the shared service. An endless one would make every later test time out. */
public final class JobCleanup implements TestExecutionListener {
    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            TestService.sharedIfStarted().ifPresent(JobCleanup::cancelJobs);
        }
    }

    private static void cancelJobs(TestService service) {
        TestService.body(service.get("/api/v1/jobs?state=queued,running"), 200)
                .path("items")
                .forEach(job ->
                        service.send("POST", "/api/v1/jobs/" + job.path("id").asText() + "/cancel", ""));
    }
}
