package dev.coppice.service.cli;

import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import java.util.concurrent.Callable;

/** Prints a line for each check of {@code doctor}, and counts those that fail. */
final class Checklist {
    private int failures;

    /** The test says what it found, or throws. */
    void check(String name, Callable<String> test) {
        try {
            print("ok", name, test.call());
        } catch (Exception e) {
            fail(name, CoppiceException.from(e).getMessage());
        }
    }

    void fail(String name, String reason) {
        failures++;
        print("FAILED", name, reason);
    }

    /** There is nothing of that name to check here. */
    void skip(String name, String reason) {
        print("none", name, reason);
    }

    /** Prints the verdict on the subject, and gives the exit status. */
    int finish(String subject) {
        System.out.println(failures == 0 ? subject + " is ready." : failures + " check(s) failed.");
        return failures == 0 ? 0 : 1;
    }

    static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new CoppiceException(ErrorCode.DEVICE_UNAVAILABLE, otherwise);
        }
    }

    private static void print(String verdict, String name, String detail) {
        System.out.printf("%-7s%-12s%s%n", verdict, name, detail);
    }
}
