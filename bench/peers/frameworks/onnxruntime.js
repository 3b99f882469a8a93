// ONNX Runtime Web, with all graph optimisations, and with graph capture on WebGPU.

import { answer } from "../answer.js";
import { checked } from "../checked.js";
import { WORKLOADS } from "../workloads.js";
import { resnet164 } from "./onnx-model.js";

/** @typedef {(batch: number) => Promise<(pixels: Float32Array<ArrayBuffer>) => Promise<Float32Array>>} Start */

const FILES = "/packages/onnxruntime-web/dist";

/** @type {Start} */
async function onCpu(batch) {
  const ort = await import("onnxruntime-web/wasm");
  Object.assign(ort.env.wasm, { numThreads: 1, wasmPaths: { wasm: `${FILES}/ort-wasm-simd-threaded.wasm` } });
  const model = await ort.InferenceSession.create(resnet164(batch), { executionProviders: ["wasm"], graphOptimizationLevel: "all" });
  return async (pixels) => {
    const outputs = await model.run({ pixels: new ort.Tensor(pixels, [batch, 3, 32, 32]) });
    return /** @type {Float32Array} */ (outputs[model.outputNames[0]].data);
  };
}

/** @type {Start} */
async function onWebGpu(batch) {
  const ort = await import("onnxruntime-web/webgpu");
  Object.assign(ort.env.wasm, { numThreads: 1, wasmPaths: { wasm: `${FILES}/ort-wasm-simd-threaded.asyncify.wasm` } });
  // A provider that is given as a bare string ignores enableGraphCapture.
  const executionProviders = [{ name: "webgpu" }];
  const model = await ort.InferenceSession.create(resnet164(batch), { executionProviders, graphOptimizationLevel: "all", enableGraphCapture: true });
  const device = await ort.env.webgpu.device;

  // A captured graph always reads the same buffer.
  const { COPY_DST, COPY_SRC, STORAGE } = GPUBufferUsage;
  const input = device.createBuffer({ size: 4 * batch * 3 * 32 * 32, usage: STORAGE | COPY_SRC | COPY_DST });
  const feeds = { pixels: ort.Tensor.fromGpuBuffer(input, { dataType: "float32", dims: [batch, 3, 32, 32] }) };

  return async (pixels) => {
    device.queue.writeBuffer(input, 0, pixels);
    const outputs = await model.run(feeds);
    return /** @type {Float32Array} */ (await outputs[model.outputNames[0]].getData());
  };
}

answer(async (name, device) => {
  const workload = WORKLOADS[name];
  if (workload.optimiser) throw new Error("it cannot train");
  const infer = await (device === "cpu" ? onCpu : onWebGpu)(workload.batch);
  return checked(workload, "channels first", ({ inputs }) => infer(/** @type {Float32Array<ArrayBuffer>} */ (inputs)));
});
