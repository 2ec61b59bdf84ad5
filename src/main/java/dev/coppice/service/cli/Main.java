package dev.coppice.service.cli;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.annotations.QuarkusMain;
import java.io.IOException;
import java.util.List;

/** What the launcher's {@code serve}, {@code demo} and {@code doctor} run. */
@QuarkusMain
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length > 0 && arguments[0].equals("demo")) {
            Demo.launch(List.of(arguments).subList(1, arguments.length));
        } else if (arguments.length > 1 && arguments[0].equals("doctor")) {
            System.exit(PoolDoctor.run(List.of(arguments).subList(1, arguments.length)));
        } else if (arguments.length > 0 && arguments[0].equals("doctor")) {
            Doctor.launch();
        } else {
            Quarkus.run(arguments);
        }
    }
}
