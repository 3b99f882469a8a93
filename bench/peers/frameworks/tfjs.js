// TensorFlow.js, on its core operations: its recurrent layers project the input anew at every time step.

import * as tf from "@tensorflow/tfjs";
import { setWasmPaths } from "@tensorflow/tfjs-backend-wasm";
import "@tensorflow/tfjs-backend-webgpu";
import { answer } from "../answer.js";
import { checked } from "../checked.js";
import { FILTER_HEIGHTS, RESNET164, RESNET20, startingWeights } from "../weights.js";
import { ADAM, NORM_EPSILON, SGD, WORKLOADS } from "../workloads.js";
import { completeWasmBackend } from "./tfjs-kernels.js";

/**
 * The library types a tensor's rank, which these models would have to assert on every line.
 * @typedef {tf.Tensor<any>} Tensor
 * @typedef {Record<string, Tensor>} Weights
 */

/** @type {(w: Weights, name: string, x: Tensor) => Tensor} */
const dense = (w, name, x) => tf.add(tf.matMul(x, w[name].reshape([x.shape[1], -1])), w[`${name}.bias`]);

/** @type {(x: Tensor, filter: Tensor, strides?: number) => Tensor} */
const convolve = (x, filter, strides = 1) => tf.conv2d(x, filter, strides, (filter.shape[0] - 1) / 2);

/** @type {(w: Weights, name: string, x: Tensor, pad?: number | "valid", strides?: number) => Tensor} */
const convolveRelu = (w, name, x, pad = "valid", strides = 1) => tf.fused.conv2d({ x, filter: w[name], bias: w[`${name}.bias`], strides, pad, activation: "relu" });

/** Batch norm with its gradient written out. The automatic one uploads a whole tensor of ones for every mean. */
const batchNorm = tf.customGrad((...args) => {
  const [x, scale, bias, save] = /** @type {[Tensor, Tensor, Tensor, tf.GradSaveFunc]} */ (args);
  const pixels = x.size / scale.size;
  const centred = x.sub(x.mean([0, 1, 2]));
  const inverse = centred.square().mean([0, 1, 2]).add(NORM_EPSILON).rsqrt();
  const standard = centred.mul(inverse);
  save([standard, scale.mul(inverse)]);
  return {
    value: standard.mul(scale).add(bias),
    gradFunc(dy, [standard, gain]) {
      const [dScale, dBias] = [dy.mul(standard).sum([0, 1, 2]), dy.sum([0, 1, 2])];
      return [dy.sub(dBias.div(pixels)).sub(standard.mul(dScale.div(pixels))).mul(gain), dScale, dBias];
    },
  };
});

/** @type {(w: Weights, tokens: Tensor, step: (input: Tensor, state: Tensor[]) => Tensor[]) => Tensor} */
function recur(w, tokens, step) {
  const [batch, time] = tokens.shape;
  const projected = dense(w, "input", tf.gather(w.vectors, tokens.transpose().flatten()));
  const zeros = tf.zeros([batch, 64]);
  let state = [zeros, zeros];
  const outputs = tf.split(projected, time).map((input) => (state = step(input, state))[0]);
  return dense(w, "head", tf.concat(outputs).reshape([time, batch, -1]).max(0));
}

/** @type {Record<import("../workloads.js").Model, (w: Weights, x: Tensor) => Tensor>} */
const models = {
  gru: (w, tokens) =>
    recur(w, tokens, (input, [h]) => {
      const [toGates, toCandidate] = tf.split(input, [128, 64], 1);
      const [update, reset] = tf.split(toGates.add(h.matMul(w.gates)).sigmoid(), 2, 1);
      const candidate = toCandidate.add(reset.mul(h).matMul(w.candidate)).tanh();
      return [candidate.add(update.mul(h.sub(candidate)))];
    }),

  lstm: (w, tokens) =>
    recur(w, tokens, (input, [h, c]) => {
      const [gates, candidate] = tf.split(input.add(h.matMul(w.gates)), [192, 64], 1);
      const [write, forget, output] = tf.split(gates.sigmoid(), 3, 1);
      const cell = write.mul(candidate.tanh()).add(forget.mul(c));
      return [output.mul(cell.tanh()), cell];
    }),

  cnn(w, x) {
    for (const name of ["first", "second"]) x = tf.maxPool(convolveRelu(w, name, x), 2, 2, "valid");
    return dense(w, "head", x.reshape([x.shape[0], -1]));
  },

  textCnn(w, tokens) {
    const text = tf.gather(w.vectors, tokens.flatten()).reshape([...tokens.shape, 1, -1]);
    return dense(w, "head", tf.concat(FILTER_HEIGHTS.map((height) => convolveRelu(w, `filters${height}`, text).max([1, 2])), 1));
  },

  resnet20(w, x) {
    /** @type {(name: string, x: Tensor, stride?: number) => Tensor} */
    const layer = (name, x, stride) => batchNorm(convolve(x, w[name], stride), w[`${name}.scale`], w[`${name}.bias`]);
    x = layer("stem", x).relu();
    for (const { name, from, to, stride } of RESNET20) {
      const residual = layer(`${name}.second`, layer(`${name}.first`, x, stride).relu());
      if (stride > 1) x = skipPixels(x).pad([[0, 0], [0, 0], [0, 0], [0, to - from]]);
      x = x.add(residual).relu();
    }
    return dense(w, "head", x.mean([1, 2]));
  },

  resnet164(w, x) {
    /** @type {(name: string, x: Tensor) => Tensor} */
    const activate = (name, x) => x.mul(w[`${name}.scale`]).add(w[`${name}.bias`]).relu();
    x = convolve(x, w.stem);
    for (const { name, from, to, stride } of RESNET164) {
      const input = x;
      // Freeing each block's tensors lets the next block reuse their memory.
      x = tf.tidy(() => {
        const active = activate(name, input);
        const inner = convolveRelu(w, `${name}.middle`, convolveRelu(w, `${name}.narrow`, active), 1, stride);
        return convolve(inner, w[`${name}.widen`]).add(from === to ? input : convolve(active, w[`${name}.shortcut`], stride));
      });
      input.dispose();
    }
    return dense(w, "head", activate("last", x).mean([1, 2]));
  },
};

/**
 * Keeps every other row and column. A strided slice has no gradient here.
 * @type {(x: Tensor) => Tensor}
 */
function skipPixels(x) {
  const [batch, height, width, channels] = x.shape;
  const pairs = x.reshape([(batch * height) / 2, 2, width / 2, 2 * channels]);
  return pairs.slice([0, 0, 0, 0], [-1, 1, -1, channels]).reshape([batch, height / 2, width / 2, channels]);
}

/** @type {(logits: Tensor, labels: Tensor) => tf.Scalar} */
function crossEntropy(logits, labels) {
  const classes = logits.shape[1];
  if (classes === 1) return tf.softplus(logits).sub(logits.mul(labels.reshape([-1, 1]).toFloat())).mean();
  return tf.losses.softmaxCrossEntropy(tf.oneHot(labels, classes).toFloat(), logits, undefined, 0, tf.Reduction.MEAN);
}

answer(async (name, device) => {
  const workload = WORKLOADS[name];
  tf.enableProdMode();
  setWasmPaths("/packages/@tensorflow/tfjs-backend-wasm/dist/");
  if (!(await tf.setBackend(device === "cpu" ? "wasm" : "webgpu"))) throw new Error("its backend did not start");
  if (device === "cpu" && workload.optimiser) completeWasmBackend();

  /** @type {Weights} */
  const w = {};
  for (const [key, { shape, values }] of Object.entries(startingWeights(workload.model))) {
    w[key] = tf.tidy(() => tf.variable(shape.length === 4 ? tf.tensor(values, shape).transpose([2, 3, 1, 0]) : tf.tensor(values, shape)));
  }
  const optimisers = { adam: () => tf.train.adam(ADAM.rate, ADAM.beta1, ADAM.beta2, ADAM.epsilon), momentum: () => tf.train.momentum(SGD.rate, SGD.momentum) };
  const optimiser = workload.optimiser && optimisers[workload.optimiser]();
  const shape = workload.tokens ? [workload.batch, workload.tokens] : [workload.batch, 32, 32, 3];

  return checked(workload, "channels last", async ({ inputs, labels }) => {
    const output = tf.tidy(() => {
      const logits = () => models[workload.model](w, tf.tensor(inputs, shape));
      return optimiser?.minimize(() => crossEntropy(logits(), tf.tensor(labels)), true) ?? logits();
    });
    const values = await output.data();
    output.dispose();
    return values;
  });
});
