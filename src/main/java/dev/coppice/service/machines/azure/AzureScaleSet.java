package dev.coppice.service.machines.azure;

import static java.util.Objects.requireNonNullElse;

import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.jdk.httpclient.JdkHttpClientBuilder;
import com.azure.core.http.policy.BearerTokenAuthenticationPolicy;
import com.azure.core.http.policy.RequestIdPolicy;
import com.azure.core.http.policy.RetryPolicy;
import com.azure.core.http.policy.UserAgentPolicy;
import com.azure.core.management.exception.ManagementException;
import com.azure.core.management.polling.PollResult;
import com.azure.core.util.Context;
import com.azure.core.util.polling.LongRunningOperationStatus;
import com.azure.core.util.polling.PollResponse;
import com.azure.core.util.polling.SyncPoller;
import com.azure.resourcemanager.compute.fluent.ComputeManagementClient;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineScaleSetInner;
import com.azure.resourcemanager.compute.implementation.ComputeManagementClientBuilder;
import com.azure.resourcemanager.compute.models.OrchestrationMode;
import com.azure.resourcemanager.compute.models.VirtualMachineScaleSetUpdate;
import com.azure.resourcemanager.compute.models.VirtualMachineScaleSetVMInstanceRequiredIDs;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.lib.error.CoppiceException;
import dev.coppice.lib.error.ErrorCode;
import dev.coppice.lib.json.Json;
import dev.coppice.lib.storage.azure.AzureTokens;
import dev.coppice.service.machines.Machine;
import dev.coppice.service.machines.MachineGroup;
import dev.coppice.service.machines.MachineSettings;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A scale set in Uniform orchestration, all of whose instances belong to the pool. Every request is for that one set. */
public final class AzureScaleSet implements MachineGroup {
    private final ComputeManagementClient compute;
    private final String resourceGroup;
    private final String name;
    private boolean checked;

    /** {@code path} is {@code SUBSCRIPTION/RESOURCE-GROUP/SCALE-SET}. */
    AzureScaleSet(String path, String endpoint, TokenCredential credential, HttpClient http) {
        String[] parts = path.split("/", -1);
        String origin = endpoint.replaceFirst("/$", "");
        resourceGroup = parts[1];
        name = parts[2];
        // ComputeManager would need the SDKs of networks, storage and roles too, which are twice this one's size.
        compute = new ComputeManagementClientBuilder()
                .endpoint(origin)
                .subscriptionId(parts[0])
                .pipeline(new HttpPipelineBuilder()
                        .httpClient(http)
                        .policies(
                                new UserAgentPolicy("coppice"),
                                new RequestIdPolicy(),
                                // It waits as long as a throttled answer's Retry-After says.
                                new RetryPolicy(),
                                new BearerTokenAuthenticationPolicy(credential, origin + "/.default"))
                        .build())
                .buildClient();
    }

    public static MachineGroup open(String path, MachineSettings.Azure settings) {
        HttpClient http = new JdkHttpClientBuilder().build();
        return new AzureScaleSet(path, settings.endpoint(), AzureTokens.of(settings.credential(), http), http);
    }

    @Override
    public List<Machine> list() {
        if (!checked) {
            describe();
        }
        return call(
                "list",
                () -> compute
                        .getVirtualMachineScaleSetVMs()
                        .list(resourceGroup, name, null, null, "instanceView", Context.NONE)
                        .stream()
                        .map(Instances::machine)
                        .toList());
    }

    /**
     * A capacity below the number of instances would have Azure delete any that it chose. So none is ever sent, and the
     * entity tag refuses a capacity that was worked out before someone else's change.
     */
    @Override
    public Operation growTo(int total) {
        VirtualMachineScaleSetInner set = describe();
        long present = list().stream()
                .filter(machine -> machine.state() != Machine.State.LEAVING)
                .count();
        boolean ordered =
                "Updating".equals(set.provisioningState()) && set.sku().capacity() >= total;
        if (present >= total || ordered) {
            return Operation.DONE;
        }
        VirtualMachineScaleSetUpdate update =
                new VirtualMachineScaleSetUpdate().withSku(set.sku().withCapacity((long) total));
        return begin(
                "grow",
                () -> compute.getVirtualMachineScaleSets()
                        .beginUpdate(resourceGroup, name, update, set.etag(), null, Context.NONE));
    }

    @Override
    public Operation remove(List<Machine> machines) {
        VirtualMachineScaleSetVMInstanceRequiredIDs ids = new VirtualMachineScaleSetVMInstanceRequiredIDs()
                .withInstanceIds(machines.stream().map(Machine::id).toList());
        return begin(
                "shrink", () -> compute.getVirtualMachineScaleSets().beginDeleteInstances(resourceGroup, name, ids));
    }

    private VirtualMachineScaleSetInner describe() {
        VirtualMachineScaleSetInner set =
                call("read", () -> compute.getVirtualMachineScaleSets().getByResourceGroup(resourceGroup, name));
        if (OrchestrationMode.FLEXIBLE.equals(set.orchestrationMode())) {
            throw failure("use", "its orchestration mode is Flexible. Make one whose mode is Uniform.", null);
        }
        if (Boolean.TRUE.equals(set.overprovision())) {
            throw failure("use", "Azure would delete machines that have joined. Set its overprovision to false.", null);
        }
        checked = true;
        return set;
    }

    private <T> Operation begin(String verb, Supplier<SyncPoller<PollResult<T>, T>> request) {
        SyncPoller<PollResult<T>, T> poller = call(verb, request);
        return () -> call(verb, () -> {
            PollResponse<PollResult<T>> answer = poller.poll();
            LongRunningOperationStatus status = answer.getStatus();
            if (status.isComplete() && !status.equals(LongRunningOperationStatus.SUCCESSFULLY_COMPLETED)) {
                throw failure(verb, reason(answer.getValue().getError()), null);
            }
            return status.isComplete();
        });
    }

    private static String reason(PollResult.Error error) {
        JsonNode cause = Json.read(requireNonNullElse(error.getResponseBody(), "{}"), JsonNode.class)
                .path("error");
        return cause.has("code")
                ? cause.path("code").asText() + ": " + cause.path("message").asText()
                : error.getMessage();
    }

    private <T> T call(String verb, Supplier<T> request) {
        try {
            return request.get();
        } catch (CoppiceException e) {
            throw e;
        } catch (ManagementException e) {
            throw failure(
                    verb,
                    e.getValue() == null || e.getValue().getCode() == null
                            ? "Azure answered " + e.getResponse().getStatusCode() + "."
                            : e.getValue().getCode() + ": " + e.getValue().getMessage(),
                    e);
        } catch (RuntimeException e) {
            throw failure(verb, requireNonNullElse(e.getMessage(), e.toString()), e);
        }
    }

    private CoppiceException failure(String verb, String reason, @Nullable Throwable cause) {
        return new CoppiceException(
                ErrorCode.DEVICE_UNAVAILABLE, "Cannot %s the scale set '%s': %s".formatted(verb, name, reason), cause);
    }
}
