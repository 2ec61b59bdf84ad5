import { get, send } from "../api/http.js";
import { openDialog } from "../ui/dialog.js";
import { div } from "../ui/dom.js";
import { gives } from "../ui/errors.js";
import { field, input } from "../ui/fields.js";
import { bytes, number, plural } from "../ui/format.js";
import { load, poll } from "../ui/live.js";
import { badge, button, card, empty, facts, figures, notice, pageHeader } from "../ui/parts.js";
import { askFirst } from "../ui/replace.js";
import { needs } from "../ui/roles.js";
import { table } from "../ui/table.js";
import { queueCard } from "./queue.js";

/**
 * @param {Api.Pool} pool
 * @param {() => Promise<void>} refresh
 */
function resize({ size, minWorkers = 0, maxWorkers }, refresh) {
  const limits = { min: `${minWorkers}`, max: `${maxWorkers}`, step: "1" };
  const workers = gives(input({ type: "number", required: true, value: `${size}`, ...limits }), "/workers");
  const body = () => ({ workers: workers.valueAsNumber });
  /** @param {AbortSignal} closed */
  async function save(closed) {
    /** @type {Api.Pool} */
    const now = await get("cluster", closed);
    const fewer = now.size - workers.valueAsNumber;
    if (fewer > 0) {
      await askFirst(
        `Shrink the pool from ${plural(now.size, "worker")} to ${workers.value}?`,
        `It gives up ${plural(fewer, "worker")}, with the files that they have cached. A running job keeps its workers until it ends. A later job that needs more waits for them to start again.`,
        "Shrink",
      );
    }
    await send("PUT", "cluster/size", body()).then(refresh);
  }
  const content = field("Workers", workers, `From ${minWorkers} to ${maxWorkers}.`);
  return openDialog("Resize the pool", content, "Resize", save, {
    request: () => ({ method: "PUT", route: "cluster/size", body: body() }),
  });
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

/**
 * @param {Api.Pool} pool
 * @param {() => Promise<void>} refresh
 */
function workersOf(pool, refresh) {
  const { master, workers, machines = [], problem } = pool;
  const gpus = workers.flatMap(({ gpu, gpuProblem }) => (gpu && !gpuProblem ? [gpu.memoryBytes] : []));
  const sizes = figures([
    ["Workers ready", `${workers.length} of ${pool.size}`],
    ["Cores", number(workers.reduce((sum, { cores }) => sum + cores, 0))],
    ["GPUs", number(gpus.length)],
    ["GPU memory", gpus.length > 0 && bytes(gpus.reduce((sum, size) => sum + size))],
  ]);
  const local = master === "local";
  return [
    card("Workers", [sizes, problem && notice("warn", problem)], {
      about: local ? "Jobs run on this machine. COPPICE_CLUSTER_MASTER names a pool that can grow." : master,
      actions:
        !local &&
        needs(
          "admin",
          button("Resize", () => resize(pool, refresh)),
        ),
    }),
    machines.length > 0 && card("Machines", machineTable(machines)),
    workers.length
      ? div("tiles", workers.map(workerCard))
      : empty("No worker is ready", "A job asks for the workers that it needs, and waits for them."),
  ];
}

/**
 * The queue shows even while the driver, which describes the pool, is away.
 * @param {AbortSignal} signal
 */
export function poolPage(signal) {
  /** @type {() => Promise<Api.Pool>} */
  const read = () => get("cluster", signal);
  return [
    pageHeader("Pool", "The workers that run jobs, and the jobs that wait for them."),
    load(() => queueCard(signal)),
    load(() => poll(signal, 3, read, workersOf)),
  ];
}
