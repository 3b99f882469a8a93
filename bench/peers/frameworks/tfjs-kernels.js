// TensorFlow.js's wasm backend lacks two kernels that training needs, and three more are slow.
// These rewrite all five in terms of its fast ones.

import * as tf from "@tensorflow/tfjs";

/** @typedef {tf.Tensor<any>} Tensor */

/** @type {(kernelName: string, run: (inputs: Record<string, Tensor>, attrs: any) => Tensor | Tensor[]) => void} */
function define(kernelName, run) {
  if (tf.getKernel(kernelName, "wasm")) tf.unregisterKernel(kernelName, "wasm");
  tf.registerKernel({ kernelName, backendName: "wasm", kernelFunc: ({ inputs, attrs }) => tf.tidy(() => run(/** @type {Record<string, Tensor>} */ (inputs), attrs)) });
}

/** @type {(kernelName: string) => (inputs: tf.NamedTensorInfoMap, attrs: tf.NamedAttrMap) => Tensor} */
function builtIn(kernelName) {
  const { kernelFunc } = tf.getKernel(kernelName, "wasm");
  return (inputs, attrs) => tf.engine().makeTensorFromTensorInfo(/** @type {tf.TensorInfo} */ (kernelFunc({ inputs, attrs, backend: tf.backend() })));
}

export function completeWasmBackend() {
  const [product, inputGradient] = [builtIn(tf.BatchMatMul), builtIn(tf.Conv2DBackpropInput)];

  define(tf.UnsortedSegmentSum, ({ x, segmentIds }, { numSegments }) => tf.scatterND(segmentIds.reshape([-1, 1]), x, [numSegments, x.shape[1]]));

  // Only a product without transposes reaches XNNPACK.
  define(tf.BatchMatMul, ({ a, b }, { transposeA, transposeB }) =>
    product({ a: transposeA ? a.transpose() : a, b: transposeB ? b.transpose() : b }, { transposeA: false, transposeB: false }),
  );

  // Its own split copies the whole input for every part, which is quadratic in the time steps.
  define(tf.SplitV, ({ x }, { numOrSizeSplits, axis }) => {
    const values = x.dataSync();
    const row = x.size / x.shape[0];
    let end = 0;
    return tf.backend_util.prepareSplitSize(x, numOrSizeSplits, axis).map((size) => {
      const start = end;
      end += size;
      const shape = x.shape.with(axis, size);
      return axis === 0 ? tf.tensor(values.subarray(start * row, end * row), shape) : x.slice(shape.map(() => 0).with(axis, start), shape);
    });
  });

  // A convolution of the input with the output's gradient, in which the batch plays the channels.
  define(tf.Conv2DBackpropFilter, ({ x, dy }, { strides, pad, filterShape }) => {
    const swapped = tf.conv2d(/** @type {Tensor} */ (x.transpose([3, 1, 2, 0])), /** @type {Tensor} */ (dy.transpose([1, 2, 0, 3])), 1, pad, "NHWC", strides);
    return swapped.transpose([1, 2, 0, 3]).slice([0, 0, 0, 0], filterShape);
  });

  // At stride 1, a convolution of the output's gradient with the flipped filter.
  define(tf.Conv2DBackpropInput, ({ dy, filter }, attrs) => {
    if (attrs.strides !== 1) return inputGradient({ dy, filter }, attrs);
    const [rows, columns] = [0, 1].map((axis) => filter.shape[axis] - 1 - (attrs.pad === "valid" ? 0 : attrs.pad));
    const flipped = /** @type {Tensor} */ (filter.reverse([0, 1]).transpose([0, 1, 3, 2]));
    return tf.conv2d(dy, flipped, 1, [[0, 0], [rows, rows], [columns, columns], [0, 0]]);
  });
}
