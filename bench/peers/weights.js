// The models' sizes and starting weights. Every JavaScript peer gets the same, so their outputs can be compared.

import { uniform, VOCABULARY } from "./workloads.js";

/**
 * Kernels are [out, in, height, width], and matrices are [in, out].
 * @typedef {Record<string, {shape: number[], values: Float32Array<ArrayBuffer>}>} Weights
 * @typedef {{name: string, from: number, width: number, to: number, stride: number}} Block
 */

export const FILTER_HEIGHTS = [3, 4, 5];
export const RESNET20 = blocks(3, 1);
export const RESNET164 = blocks(18, 4);

/**
 * A CIFAR ResNet's three stages.
 * @param {number} depth Blocks a stage.
 * @param {number} expansion A block's outer channels over its inner ones.
 * @returns {Block[]}
 */
function blocks(depth, expansion) {
  const widths = [16, 32, 64].flatMap((width) => Array(depth).fill(width));
  return widths.map((width, index) => ({
    name: `block${index}`,
    from: index === 0 ? 16 : expansion * widths[index - 1],
    width,
    to: expansion * width,
    stride: index > 0 && index % depth === 0 ? 2 : 1,
  }));
}

/** @type {(model: import("./workloads.js").Model) => Weights} */
export function startingWeights(model) {
  const random = uniform(20_160_316);
  /** @type {Weights} */
  const weights = {};
  /** @type {(name: string, shape: number[], spread: number, centre?: number) => void} */
  const add = (name, shape, spread, centre = 0) => {
    const length = shape.reduce((a, b) => a * b);
    weights[name] = { shape, values: Float32Array.from({ length }, () => centre + spread * (2 * random() - 1)) };
  };
  /** @type {(name: string, from: number, to: number) => void} */
  const matrix = (name, from, to) => add(name, [from, to], Math.sqrt(3 / from));
  /** @type {(name: string, from: number, to: number, height: number, width?: number) => void} */
  const kernel = (name, from, to, height, width = height) => add(name, [to, from, height, width], Math.sqrt(3 / (from * height * width)));
  /** @type {(name: string, size: number) => void} */
  const bias = (name, size) => add(`${name}.bias`, [size], 0.1);
  /** @type {(name: string, size: number) => void} */
  const norm = (name, size) => {
    add(`${name}.scale`, [size], 0.1, 1);
    bias(name, size);
  };
  /** @type {(from: number, to: number) => void} */
  const head = (from, to) => {
    matrix("head", from, to);
    bias("head", to);
  };
  /** @type {(gates: number) => void} */
  const recurrent = (gates) => {
    add("vectors", [VOCABULARY, 64], 1);
    matrix("input", 64, gates * 64);
    bias("input", gates * 64);
    head(64, 1);
  };

  const models = {
    gru() {
      recurrent(3);
      matrix("gates", 64, 2 * 64);
      matrix("candidate", 64, 64);
    },
    lstm() {
      recurrent(4);
      matrix("gates", 64, 4 * 64);
    },
    cnn() {
      kernel("first", 3, 16, 3);
      bias("first", 16);
      kernel("second", 16, 32, 3);
      bias("second", 32);
      // The dense layer is kept as a kernel, so that it follows whichever layout a peer flattens.
      kernel("head", 32, 10, 6);
      bias("head", 10);
    },
    textCnn() {
      add("vectors", [VOCABULARY, 128], 1);
      for (const height of FILTER_HEIGHTS) {
        kernel(`filters${height}`, 128, 128, height, 1);
        bias(`filters${height}`, 128);
      }
      head(3 * 128, 4);
    },
    resnet20() {
      kernel("stem", 3, 16, 3);
      norm("stem", 16);
      for (const { name, from, to } of RESNET20) {
        kernel(`${name}.first`, from, to, 3);
        norm(`${name}.first`, to);
        kernel(`${name}.second`, to, to, 3);
        norm(`${name}.second`, to);
      }
      head(64, 10);
    },
    // As exported for inference: a batch norm is folded into the convolution before it, or else is a scale and a bias.
    resnet164() {
      kernel("stem", 3, 16, 3);
      for (const { name, from, width, to } of RESNET164) {
        norm(name, from);
        kernel(`${name}.narrow`, from, width, 1);
        bias(`${name}.narrow`, width);
        kernel(`${name}.middle`, width, width, 3);
        bias(`${name}.middle`, width);
        kernel(`${name}.widen`, width, to, 1);
        if (from !== to) kernel(`${name}.shortcut`, from, to, 1);
      }
      norm("last", 256);
      head(256, 10);
    },
  };
  models[model]();
  return weights;
}
