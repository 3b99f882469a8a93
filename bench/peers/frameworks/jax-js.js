// jax-js, with a whole step under one jit: forward, backward and update.
// Every operation consumes its arguments, so an array that is needed again is passed as `.ref`.

import { blockUntilReady, defaultDevice, init, jit, lax, nn, numpy as np, tree, valueAndGrad } from "@jax-js/jax";
import { answer } from "../answer.js";
import { checked } from "../checked.js";
import { FILTER_HEIGHTS, RESNET164, RESNET20, startingWeights } from "../weights.js";
import { ADAM, NORM_EPSILON, SGD, WORKLOADS } from "../workloads.js";

/** @typedef {Record<string, np.Array>} Weights The layers only borrow these. */

/** @type {(w: Weights, name: string, x: np.Array) => np.Array} */
const dense = (w, name, x) => np.matmul(x, w[name].ref).add(w[`${name}.bias`].ref);

/** @type {(vector: np.Array) => np.Array} */
const byChannel = (vector) => vector.ref.reshape([-1, 1, 1]);

/** @type {(x: np.Array, kernel: np.Array, stride?: number, pad?: number) => np.Array} */
function convolve(x, kernel, stride = 1, pad = (kernel.shape[2] - 1) / 2) {
  if (defaultDevice() === "webgpu") return lax.convGeneralDilated(x, kernel.ref, [stride, stride], [[pad, pad], [pad, pad]]);

  // On wasm, a product with the patches is up to twenty times as fast as the library's convolution.
  if (pad > 0) x = np.pad(x, { 2: [pad, pad], 3: [pad, pad] });
  const [filters, channels, height, width] = kernel.shape;
  const [batch, rows, columns] = [x.shape[0], x.shape[2] - height + 1, x.shape[3] - width + 1];
  const shape = [rows / stride, columns / stride];
  if (height * width === 1) {
    const pixels = (stride > 1 ? skipPixels(x) : x).reshape([batch, channels, -1]);
    return np.matmul(kernel.ref.reshape([filters, channels]), pixels).reshape([batch, filters, ...shape]);
  }
  const taps = Array.from({ length: height * width }, (_, tap) => {
    const [top, left] = [Math.floor(tap / width), tap % width];
    const shifted = x.ref.slice([], [], [top, top + rows], [left, left + columns]);
    return (stride > 1 ? skipPixels(shifted) : shifted).transpose([0, 2, 3, 1]);
  });
  x.dispose();
  const matrix = kernel.ref.transpose([2, 3, 1, 0]).reshape([-1, filters]);
  const patches = np.concatenate(taps, 3).reshape([-1, matrix.shape[0]]);
  return np.matmul(patches, matrix).reshape([batch, ...shape, filters]).transpose([0, 3, 1, 2]);
}

/** @type {(x: np.Array) => np.Array} */
function skipPixels(x) {
  const [batch, channels, height, width] = x.shape;
  return x.reshape([batch, channels, height / 2, 2, width / 2, 2]).slice([], [], [], 0, [], 0);
}

/** @type {(w: Weights, name: string, x: np.Array, pad?: number, stride?: number) => np.Array} */
const convolveRelu = (w, name, x, pad = 0, stride = 1) => nn.relu(convolve(x, w[name], stride, pad).add(byChannel(w[`${name}.bias`])));

/** @type {(w: Weights, name: string, x: np.Array) => np.Array} */
const scaleAndShift = (w, name, x) => x.mul(byChannel(w[`${name}.scale`])).add(byChannel(w[`${name}.bias`]));

/** @type {(w: Weights, name: string, x: np.Array) => np.Array} */
function batchNorm(w, name, x) {
  const centred = x.ref.sub(x.mean([0, 2, 3], { keepdims: true }));
  const variance = np.square(centred.ref).mean([0, 2, 3], { keepdims: true });
  return scaleAndShift(w, name, centred.div(np.sqrt(variance.add(NORM_EPSILON))));
}

/**
 * Under jit, the lookup's gradient fails if it is handed a view. The two negations make it a buffer.
 * @type {(w: Weights, tokens: np.Array) => np.Array}
 */
const embed = (w, tokens) => np.take(w.vectors.ref, tokens.reshape([-1]), 0).neg().neg();

/** @type {(w: Weights, tokens: np.Array, parts: number, step: (w: Weights, input: np.Array, state: np.Array[]) => np.Array[]) => np.Array} */
function recur(w, tokens, parts, step) {
  const [batch, time] = tokens.shape;
  const projected = dense(w, "input", embed(w, tokens.transpose()));
  let state = Array.from({ length: parts }, () => np.zeros([batch, 64]));
  // As one traced call a step, 128 steps do not overflow the stack when differentiated. The outer jit inlines them.
  const cell = jit((/** @type {Weights} */ w, /** @type {np.Array} */ input, /** @type {np.Array[]} */ state) => step(w, input, state));
  const matrices = () => Object.fromEntries(["gates", "candidate"].filter((name) => name in w).map((name) => [name, w[name].ref]));
  const outputs = np.split(projected, time).map((input) => (state = cell(matrices(), input, state))[0].ref);
  tree.dispose(state);
  return dense(w, "head", np.stack(outputs).max(0));
}

/** @type {Record<import("../workloads.js").Model, (w: Weights, x: np.Array) => np.Array>} */
const models = {
  gru: (w, tokens) =>
    recur(w, tokens, 1, (w, input, [h]) => {
      const [toGates, toCandidate] = np.split(input, [128], 1);
      const [update, reset] = np.split(nn.sigmoid(toGates.add(np.matmul(h.ref, w.gates))), 2, 1);
      const candidate = np.tanh(toCandidate.add(np.matmul(reset.mul(h.ref), w.candidate)));
      return [candidate.ref.add(update.mul(h.sub(candidate)))];
    }),

  lstm: (w, tokens) =>
    recur(w, tokens, 2, (w, input, [h, c]) => {
      const [write, forget, output, candidate] = np.split(input.add(np.matmul(h, w.gates)), 4, 1);
      const cell = nn.sigmoid(write).mul(np.tanh(candidate)).add(nn.sigmoid(forget).mul(c));
      return [nn.sigmoid(output).mul(np.tanh(cell.ref)), cell];
    }),

  cnn(w, x) {
    for (const name of ["first", "second"]) x = lax.reduceWindow(convolveRelu(w, name, x), np.max, [2, 2], [2, 2]);
    return np.matmul(x.reshape([x.shape[0], -1]), w.head.ref.reshape([10, -1]).transpose()).add(w["head.bias"].ref);
  },

  textCnn(w, tokens) {
    const [batch, time] = tokens.shape;
    const text = embed(w, tokens).reshape([batch, time, 1, -1]).transpose([0, 3, 1, 2]);
    const features = FILTER_HEIGHTS.map((height) => convolveRelu(w, `filters${height}`, text.ref).max([2, 3]));
    text.dispose();
    return dense(w, "head", np.concatenate(features, 1));
  },

  resnet20(w, x) {
    /** @type {(name: string, x: np.Array, stride?: number) => np.Array} */
    const layer = (name, x, stride) => batchNorm(w, name, convolve(x, w[name], stride));
    x = nn.relu(layer("stem", x));
    for (const { name, from, to, stride } of RESNET20) {
      const residual = layer(`${name}.second`, nn.relu(layer(`${name}.first`, x.ref, stride)));
      if (stride > 1) x = np.pad(skipPixels(x), { 1: [0, to - from] });
      x = nn.relu(x.add(residual));
    }
    return dense(w, "head", x.mean([2, 3]));
  },

  resnet164(w, x) {
    x = convolve(x, w.stem);
    for (const { name, from, to, stride } of RESNET164) {
      const active = nn.relu(scaleAndShift(w, name, from === to ? x.ref : x));
      if (from !== to) x = convolve(active.ref, w[`${name}.shortcut`], stride);
      const inner = convolveRelu(w, `${name}.middle`, convolveRelu(w, `${name}.narrow`, active), 1, stride);
      x = x.add(convolve(inner, w[`${name}.widen`]));
    }
    return dense(w, "head", nn.relu(scaleAndShift(w, "last", x)).mean([2, 3]));
  },
};

/** @type {(logits: np.Array, labels: np.Array) => np.Array} */
function crossEntropy(logits, labels) {
  const [batch, classes] = logits.shape;
  if (classes === 1) return nn.softplus(logits.ref).sub(logits.mul(labels.astype(np.float32).reshape([batch, 1]))).mean();
  return nn.logSoftmax(logits).mul(nn.oneHot(labels, classes)).sum().div(-batch);
}

/**
 * Each update takes a weight with its moments, and gives them back a step later.
 * @type {Record<string, {moments: number, update: (slots: np.Array[], gradient: np.Array, corrections: np.Array) => np.Array[]}>}
 */
const optimisers = {
  adam: {
    moments: 2,
    update([weight, mean, square], gradient, corrections) {
      mean = mean.mul(ADAM.beta1).add(gradient.ref.mul(1 - ADAM.beta1));
      square = square.mul(ADAM.beta2).add(np.square(gradient).mul(1 - ADAM.beta2));
      const scale = np.sqrt(square.ref.mul(corrections.ref.slice(1))).add(ADAM.epsilon);
      return [weight.sub(mean.ref.mul(corrections.ref.slice(0)).mul(ADAM.rate).div(scale)), mean, square];
    },
  },
  momentum: {
    moments: 1,
    update([weight, velocity], gradient) {
      velocity = velocity.mul(SGD.momentum).add(gradient);
      return [weight.sub(velocity.ref.mul(SGD.rate)), velocity];
    },
  },
};

/** @type {<A, B>(record: Record<string, A>, change: (value: A, key: string) => B) => Record<string, B>} */
const mapValues = (record, change) => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

answer(async (name, device) => {
  const workload = WORKLOADS[name];
  const backend = device === "cpu" ? "wasm" : "webgpu";
  if (!(await init(backend)).includes(backend)) throw new Error("its backend did not start");
  defaultDevice(backend);

  const weights = await blockUntilReady(mapValues(startingWeights(workload.model), ({ shape, values }) => np.array(values, { shape })));
  const shape = workload.tokens ? [workload.batch, workload.tokens] : [workload.batch, 3, 32, 32];
  const model = models[workload.model];

  if (!workload.optimiser) {
    const infer = jit((/** @type {np.Array} */ x) => model(weights, x));
    return checked(workload, "channels first", ({ inputs }) => infer(np.array(inputs, { shape })).data());
  }

  /** @type {(w: Weights, x: np.Array, labels: np.Array) => np.Array} */
  const loss = (w, x, labels) => {
    const logits = model(w, x);
    tree.dispose(w);
    return crossEntropy(logits, labels);
  };
  const { moments, update } = optimisers[workload.optimiser];
  /** @type {(state: Record<string, np.Array[]>, x: np.Array, labels: np.Array, corrections: np.Array) => [np.Array, Record<string, np.Array[]>]} */
  const learn = (state, x, labels, corrections) => {
    const [value, gradients] = valueAndGrad(loss)(mapValues(state, ([weight]) => weight.ref), x, labels);
    const next = mapValues(state, (slots, key) => update(slots, gradients[key], corrections));
    corrections.dispose();
    return [value, next];
  };
  const train = jit(learn);
  // Real buffers, so that the first call traces with the types of all later ones.
  let state = mapValues(weights, (weight) => [weight, ...Array.from({ length: moments }, () => np.array(new Float32Array(weight.size), { shape: weight.shape }))]);
  let steps = 0;

  return checked(workload, "channels first", async ({ inputs, labels }) => {
    steps++;
    const corrections = Float32Array.from([ADAM.beta1, ADAM.beta2], (beta) => 1 / (1 - beta ** steps));
    const [value, next] = train(state, np.array(inputs, { shape }), np.array(labels), np.array(corrections));
    state = next;
    return value.data();
  });
});
