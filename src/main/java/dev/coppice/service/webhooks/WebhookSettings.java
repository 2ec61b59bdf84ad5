package dev.coppice.service.webhooks;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithParentName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The targets of webhooks, by name. A request can name none. */
@ConfigMapping(prefix = "coppice.webhooks")
public interface WebhookSettings {
    @WithParentName
    Map<String, Target> targets();

    /** Every name here is one word, so that an environment variable can spell it. */
    interface Target {
        Optional<String> url();

        /** Two while a receiver changes from one to the other. */
        Optional<List<String>> secret();

        /** By default all. */
        Optional<List<String>> events();
    }
}
