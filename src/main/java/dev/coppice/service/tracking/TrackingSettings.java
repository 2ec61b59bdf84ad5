package dev.coppice.service.tracking;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.util.Optional;

/** Where jobs are tracked. The credentials are MLflow's own variables, which {@link MlflowAccess} reads. */
@ConfigMapping(prefix = "coppice.mlflow")
public interface TrackingSettings {
    /**
     * The MLflow tracking server on which jobs appear as runs, such as {@code http://localhost:5000}. By default none,
     * and nothing is sent.
     */
    Optional<String> uri();

    /** The experiment that holds those runs. It is created if need be. */
    @WithDefault("Coppice")
    String experiment();
}
