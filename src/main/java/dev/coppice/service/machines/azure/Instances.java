package dev.coppice.service.machines.azure;

import static java.util.Objects.requireNonNullElse;

import com.azure.resourcemanager.compute.fluent.models.VirtualMachineScaleSetVMInner;
import com.azure.resourcemanager.compute.models.InstanceViewStatus;
import dev.coppice.service.machines.Machine;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Reads an instance's state. One that is still being made may lack its host name and its instance view. */
final class Instances {
    private static final String POWER = "PowerState/";

    /** A spot eviction deletes an instance or, under the other policy, leaves it deallocated. */
    private static final Set<String> OFF = Set.of("stopping", "stopped", "deallocating", "deallocated");

    private Instances() {}

    static Machine machine(VirtualMachineScaleSetVMInner instance) {
        String provisioning = requireNonNullElse(instance.provisioningState(), "Creating");
        String power = power(instance);
        Machine.State state = switch (provisioning) {
            case "Deleting" -> Machine.State.LEAVING;
            case "Creating" -> Machine.State.STARTED;
            // An extension may have failed on a machine whose worker runs well.
            case "Failed" -> power.equals("running") ? Machine.State.STARTED : Machine.State.FAILED;
            default -> OFF.contains(power) ? Machine.State.FAILED : Machine.State.STARTED;
        };
        String host = instance.osProfile() == null ? null : instance.osProfile().computerName();
        return new Machine(
                instance.instanceId(),
                requireNonNullElse(host, instance.name()).toLowerCase(Locale.ROOT),
                state,
                provisioning + ", " + power);
    }

    private static String power(VirtualMachineScaleSetVMInner instance) {
        List<InstanceViewStatus> statuses =
                instance.instanceView() == null ? null : instance.instanceView().statuses();
        return requireNonNullElse(statuses, List.<InstanceViewStatus>of()).stream()
                .map(InstanceViewStatus::code)
                .filter(code -> code != null && code.startsWith(POWER))
                .map(code -> code.substring(POWER.length()))
                .findFirst()
                .orElse("unknown");
    }
}
