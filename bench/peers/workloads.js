// What is timed, and the batches that it is timed on.

/**
 * @typedef {"cpu" | "webgpu"} Device
 * @typedef {"gru" | "lstm" | "cnn" | "textCnn" | "resnet20" | "resnet164"} Model
 * @typedef {object} Workload
 * @property {Model} model
 * @property {number} batch
 * @property {number} classes
 * @property {number} [tokens] The length of a text. A workload without one reads pictures.
 * @property {"adam" | "momentum"} [optimiser] A workload without one is inference.
 * @typedef {{inputs: Int32Array<ArrayBuffer> | Float32Array<ArrayBuffer>, labels: Int32Array<ArrayBuffer>}} Batch
 */

export const VOCABULARY = 10_000;
export const ADAM = { rate: 1e-4, beta1: 0.9, beta2: 0.999, epsilon: 1e-8 };
export const SGD = { rate: 1e-3, momentum: 0.9 };
export const NORM_EPSILON = 1e-5;

/** @type {Record<string, Workload>} */
export const WORKLOADS = {
  "gru-train": { model: "gru", batch: 64, classes: 2, tokens: 32, optimiser: "adam" },
  "lstm-train": { model: "lstm", batch: 64, classes: 2, tokens: 32, optimiser: "adam" },
  "gru-train-128": { model: "gru", batch: 64, classes: 2, tokens: 128, optimiser: "adam" },
  "lstm-train-128": { model: "lstm", batch: 64, classes: 2, tokens: 128, optimiser: "adam" },
  "cnn-train": { model: "cnn", batch: 32, classes: 10, optimiser: "adam" },
  "text-cnn-train": { model: "textCnn", batch: 64, classes: 4, tokens: 56, optimiser: "adam" },
  "resnet20-train": { model: "resnet20", batch: 32, classes: 10, optimiser: "momentum" },
  "resnet164-1": { model: "resnet164", batch: 1, classes: 10 },
  "resnet164-32": { model: "resnet164", batch: 32, classes: 10 },
};

/**
 * Park and Miller's generator of numbers between 0 and 1, so that every peer gets the same ones.
 * @type {(seed: number) => () => number}
 */
export const uniform = (seed) => () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

/**
 * Tokens as [batch, time], or pixels as [batch, 3, 32, 32].
 * @type {(workload: Workload, random: () => number) => Batch}
 */
export function randomBatch({ batch, classes, tokens }, random) {
  const inputs = tokens
    ? Int32Array.from({ length: batch * tokens }, () => random() * VOCABULARY)
    : Float32Array.from({ length: batch * 3 * 32 * 32 }, () => 2 * random() - 1);
  return { inputs, labels: Int32Array.from({ length: batch }, () => random() * classes) };
}

/**
 * The same pixels as [batch, 32, 32, 3].
 * @type {(pixels: Batch["inputs"]) => Batch["inputs"]}
 */
export function channelsLast(pixels) {
  const area = 32 * 32;
  return pixels.map((_, index) => {
    const within = index % (3 * area);
    return pixels[index - within + (within % 3) * area + Math.floor(within / 3)];
  });
}
