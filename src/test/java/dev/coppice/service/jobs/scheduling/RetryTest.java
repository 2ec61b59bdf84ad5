package dev.coppice.service.jobs.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.lib.error.ErrorCode;
import dev.coppice.service.catalog.Isolation;
import dev.coppice.service.jobs.scheduling.Retry.DriverFate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            # code,        driver,   company,     isolation, partial budget, attempts left, then
            DRIVER_LOST,   DIED,     NONE,        NONE,    true,  1, counted NONE
            DRIVER_LOST,   DIED,     NONE,        NONE,    true,  0, failed
            DRIVER_LOST,   DIED,     ON_A_WORKER, NONE,    true,  0, free WORKERS
            DRIVER_LOST,   DIED,     IN_THE_POOL, WORKERS, true,  0, free POOL
            DRIVER_LOST,   DIED,     IN_THE_POOL, POOL,    true,  0, failed
            DRIVER_LOST,   REPLACED, ON_A_WORKER, NONE,    true,  0, free NONE
            WORKER_LOST,   ALIVE,    ON_A_WORKER, NONE,    true,  0, free WORKERS
            WORKER_LOST,   ALIVE,    IN_THE_POOL, NONE,    true,  1, counted NONE
            DEVICE_FAULT,  ALIVE,    ON_A_WORKER, NONE,    true,  2, free WORKERS
            DEVICE_FAULT,  ALIVE,    IN_THE_POOL, WORKERS, true,  2, failed
            OUT_OF_MEMORY, ALIVE,    ON_A_WORKER, NONE,    true,  2, free WORKERS
            OUT_OF_MEMORY, ALIVE,    NONE,        WORKERS, true,  2, free WORKERS whole
            OUT_OF_MEMORY, ALIVE,    NONE,        NONE,    false, 2, failed
            OUT_OF_MEMORY, DIED,     NONE,        NONE,    true,  2, failed
            INVALID_DATA,  ALIVE,    ON_A_WORKER, NONE,    true,  2, failed
            TIMED_OUT,     ALIVE,    ON_A_WORKER, NONE,    true,  2, failed
            """)
    void anAttemptCountsOnlyIfNoOtherJobCanBeToBlame(
            ErrorCode code,
            DriverFate driver,
            Company company,
            Isolation isolation,
            boolean partial,
            int attemptsLeft,
            String expected) {
        assertThat(Retry.after(new Retry.Failure(code, driver, company, partial), isolation, false, attemptsLeft)
                        .map(retry -> (retry.counts() ? "counted " : "free ")
                                + retry.isolation()
                                + (retry.wholeBudget() ? " whole" : ""))
                        .orElse("failed"))
                .isEqualTo(expected);
    }
}
