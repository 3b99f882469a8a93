// Makes a peer's worker answer the same messages as Lectern's. See src/spec/message.rs.

/**
 * @typedef {() => Promise<number>} TimedStep Takes one step, and gives its milliseconds.
 * @typedef {(workload: string, device: import("./workloads.js").Device) => Promise<TimedStep>} Open
 */

/** @type {(open: Open) => void} */
export function answer(open) {
  const device = location.search === "?webgpu" ? "webgpu" : "cpu";
  /** @type {TimedStep | undefined} */
  let step;
  addEventListener("message", async ({ data: [job, { Bench: workload }] }) => {
    try {
      step ??= await open(workload, device);
      postMessage([job, { Timed: await step() }]);
      postMessage([job, "Done"]);
    } catch (error) {
      postMessage([job, { Failed: error instanceof Error ? error.message : String(error) }]);
    }
  });
  postMessage([0, "Done"]);
}
