import { get, send } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { div } from "../ui/dom.js";
import { field, input } from "../ui/fields.js";
import { bytes, number } from "../ui/format.js";
import { poll } from "../ui/live.js";
import { badge, button, card, empty, facts, figures, notice, pageHeader } from "../ui/parts.js";
import { table } from "../ui/table.js";

/**
 * @param {Api.Pool} pool
 * @param {() => Promise<void>} refresh
 */
function resize({ size, minWorkers = 0, maxWorkers }, refresh) {
  const workers = input({
    type: "number",
    required: true,
    value: `${size}`,
    min: `${minWorkers}`,
    max: `${maxWorkers}`,
  });
  const hint = `From ${minWorkers} to ${maxWorkers}. A running job keeps its workers until it ends.`;
  return openDialog("Resize the pool", field("Workers", workers, hint), "Resize", () =>
    send("PUT", "cluster/size", { workers: workers.valueAsNumber }).then(refresh),
  );
}

/** @param {Api.Worker} worker */
const workerCard = ({ id, host, cores, memoryBytes, gpu, gpuProblem }) =>
  card(
    id === "driver" ? "This machine" : `Worker ${id}`,
    facts([
      ["Host", host],
      ["Cores", number(cores)],
      ["Memory for jobs", bytes(memoryBytes)],
      ["GPU", gpu?.name ?? "none"],
      ["GPU memory", gpu && bytes(gpu.memoryBytes)],
      ["UUID", gpu?.uuid],
      [gpu ? "Not usable" : "Why not", gpuProblem],
    ]),
    { actions: gpu && !gpuProblem ? badge("GPU", "good") : badge("CPU") },
  );

/** @param {Api.Machine[]} machines */
const machineTable = (machines) =>
  table("Machines", machines, [
    ["Machine", ({ name }) => name],
    ["State", ({ state }) => state],
    ["Reported as", ({ detail }) => detail],
  ]);

/** @param {AbortSignal} signal */
export async function poolPage(signal) {
  /** @type {() => Promise<Api.Pool>} */
  const read = () => get("cluster", signal);
  return poll(signal, 3, read, (pool, refresh) => {
    const { master, workers, machines = [], problem } = pool;
    const cards = workers.flatMap(({ gpu, gpuProblem }) => (gpu && !gpuProblem ? [gpu.memoryBytes] : []));
    return [
      master === "local"
        ? pageHeader("Pool", "Jobs run on this machine. COPPICE_CLUSTER_MASTER names a pool that can grow.")
        : pageHeader(
            "Pool",
            master,
            button("Resize", () => resize(pool, refresh), "primary"),
          ),
      figures([
        ["Workers ready", `${workers.length} of ${pool.size}`],
        ["Cores", number(workers.reduce((sum, { cores }) => sum + cores, 0))],
        ["GPUs", number(cards.length)],
        ["GPU memory", cards.length > 0 && bytes(cards.reduce((sum, size) => sum + size))],
      ]),
      problem && notice("warn", problem),
      machines.length > 0 && card("Machines", machineTable(machines)),
      workers.length
        ? div("tiles", workers.map(workerCard))
        : empty("No worker is ready", "A job asks for the workers that it needs, and waits for them."),
    ];
  });
}
