// Feeds and times a JavaScript peer, and checks that it does the work.

import { channelsLast, randomBatch, uniform } from "./workloads.js";

/**
 * @param {import("./workloads.js").Workload} workload
 * @param {"channels first" | "channels last"} layout The order in which the peer likes its pixels.
 * @param {(batch: import("./workloads.js").Batch) => Promise<ArrayLike<number>>} step Gives the loss, or the logits.
 * @returns {import("./answer.js").TimedStep}
 */
export function checked(workload, layout, step) {
  const random = uniform(19_971_115);
  const draw = () => {
    const { inputs, labels } = randomBatch(workload, random);
    return { inputs: layout === "channels last" && !workload.tokens ? channelsLast(inputs) : inputs, labels };
  };
  let batch = draw();
  let [steps, previous] = [0, NaN];

  return async () => {
    // Only the second training step repeats a batch: a memorised one ends in subnormal numbers, which are slow.
    const repeats = ++steps === 2 && workload.optimiser !== undefined;
    if (steps > 1 && !repeats) batch = draw();

    const start = performance.now();
    const output = await step(batch);
    const ms = performance.now() - start;

    if (!Array.from(output).every(Number.isFinite)) throw new Error(`its output is not finite at step ${steps}`);
    if (repeats && output[0] >= previous) throw new Error(`its loss went from ${previous} to ${output[0]} on the same batch`);
    if (!workload.optimiser && output[0] === previous) throw new Error("its logits are the same for different pictures");
    previous = output[0];
    return ms;
  };
}
