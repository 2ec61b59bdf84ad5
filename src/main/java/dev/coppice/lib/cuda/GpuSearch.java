package dev.coppice.lib.cuda;

import static java.util.stream.Collectors.joining;

import dev.coppice.lib.error.CoppiceException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the CUDA driver offers this process, held against what cuDF, XGBoost and NVRTC were built for. It asks CUDA and not
 * {@code nvidia-smi}, since NVIDIA's compatibility package lets an older driver run CUDA 13.
 *
 * @param problem why {@code gpus} is empty, if it is
 * @param unsupported what is too old here, or null if nothing is
 */
record GpuSearch(List<Gpu> gpus, String problem, @Nullable String unsupported) {
    private static final int MIN_ARCHITECTURE = 75;
    private static final int MIN_CUDA = 13_000;
    private static final String NEW_DRIVER = "Coppice needs CUDA 13, which takes driver 580 or later";
    private static final int RELEASE_BYTES = 80;

    /** Of {@code cuInit}: an insufficient driver, and a kernel module that the library or its compatibility package cannot use. */
    private static final Set<Integer> WRONG_DRIVER = Set.of(35, 803, 804);

    static final GpuSearch RESULT = run();

    private static GpuSearch run() {
        try {
            return run(new CudaDriver());
        } catch (IllegalArgumentException e) {
            return none("the NVIDIA driver (" + CudaDriver.LIBRARY + ") is not installed");
        } catch (NoSuchElementException e) {
            return refused(driverName() + " is too old (" + e.getMessage() + "); " + NEW_DRIVER);
        } catch (CoppiceException e) {
            return none("the NVIDIA driver finds no usable GPU (" + e.getMessage() + ")");
        }
    }

    private static GpuSearch run(CudaDriver driver) {
        int status = driver.init.call(0);
        if (WRONG_DRIVER.contains(status)) {
            return refused(driverName() + " answers " + driver.describe(status) + "; " + NEW_DRIVER);
        }
        if (status != 0) {
            return none("the NVIDIA driver finds no usable GPU (" + driver.describe(status) + ")");
        }
        // With no device, asking for the first gives the driver's own reason.
        List<Gpu> all = IntStream.range(0, Math.max(1, (int) driver.result(driver.deviceCount)))
                .mapToObj(ordinal -> new Gpu(driver, ordinal))
                .toList();
        List<Gpu> fit = all.stream()
                .filter(gpu -> gpu.architecture() >= MIN_ARCHITECTURE)
                .toList();
        int cuda = (int) driver.result(driver.version);
        // A newer driver would not help a GPU that is too old.
        if (cuda < MIN_CUDA && !fit.isEmpty()) {
            return refused("%s runs CUDA %d.%d; %s".formatted(driverName(), cuda / 1000, cuda % 1000 / 10, NEW_DRIVER));
        }
        if (fit.size() == all.size()) {
            return new GpuSearch(all, "", null);
        }
        String old = all.stream()
                        .filter(gpu -> !fit.contains(gpu))
                        .map(gpu -> "the %s has compute capability %d.%d"
                                .formatted(gpu.name(), gpu.architecture() / 10, gpu.architecture() % 10))
                        .distinct()
                        .collect(joining(", and "))
                + "; Coppice needs 7.5, as of a T4, or later";
        // cuDF and XGBoost take the first.
        return fit.contains(all.getFirst()) ? new GpuSearch(fit, "", old) : refused(old);
    }

    private static GpuSearch none(String problem) {
        return new GpuSearch(List.of(), problem, null);
    }

    private static GpuSearch refused(String problem) {
        return new GpuSearch(List.of(), problem, problem);
    }

    /** With its release, if its management library tells that. */
    private static String driverName() {
        try (Arena arena = Arena.ofConfined()) {
            SymbolLookup nvml = SymbolLookup.libraryLookup("libnvidia-ml.so.1", Arena.global());
            MemorySegment release = arena.allocate(RELEASE_BYTES);
            boolean known = new NativeFunction(nvml, "nvmlInit_v2", 0).call() == 0
                    && new NativeFunction(nvml, "nvmlSystemGetDriverVersion", 2).call(release.address(), RELEASE_BYTES)
                            == 0;
            return known ? "the NVIDIA driver " + release.getString(0) : "the NVIDIA driver";
        } catch (IllegalArgumentException | NoSuchElementException e) {
            return "the NVIDIA driver";
        }
    }
}
