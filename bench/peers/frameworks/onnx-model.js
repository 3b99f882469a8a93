// Writes ResNet-164 as an ONNX file, in memory.

import { create, toBinary } from "@bufbuild/protobuf";
import { AttributeProto_AttributeType, ModelProtoSchema, NodeProtoSchema, TensorProto_DataType } from "onnx-buf";
import { RESNET164, startingWeights } from "../weights.js";

const { FLOAT } = TensorProto_DataType;

/** @type {(batch: number) => Uint8Array} */
export function resnet164(batch) {
  const weights = startingWeights("resnet164");
  /** @type {import("onnx-buf").NodeProto[]} */
  const nodes = [];

  /** @type {(opType: string, input: string[], lists?: Record<string, number[]>) => string} */
  const apply = (opType, input, lists = {}) => {
    const name = `${opType}${nodes.length}`;
    const attribute = Object.entries(lists).map(([name, list]) => ({ name, type: AttributeProto_AttributeType.INTS, ints: list.map(BigInt) }));
    nodes.push(create(NodeProtoSchema, { name, opType, input, output: [name], attribute }));
    return name;
  };
  /** @type {(name: string, x: string, stride?: number) => string} */
  const convolve = (name, x, stride = 1) => {
    const size = weights[name].shape[2];
    const bias = `${name}.bias` in weights ? [`${name}.bias`] : [];
    return apply("Conv", [x, name, ...bias], { kernel_shape: [size, size], strides: [stride, stride], pads: Array(4).fill((size - 1) / 2) });
  };
  /** @type {(x: string) => string} */
  const relu = (x) => apply("Relu", [x]);
  /** @type {(name: string, x: string) => string} */
  const activate = (name, x) => {
    const { shape, values } = weights[`${name}.scale`];
    weights[`${name}.mean`] = { shape, values: values.map(() => 0) };
    weights[`${name}.variance`] = { shape, values: values.map(() => 1) };
    return relu(apply("BatchNormalization", [x, ...["scale", "bias", "mean", "variance"].map((part) => `${name}.${part}`)]));
  };

  let x = convolve("stem", "pixels");
  for (const { name, from, to, stride } of RESNET164) {
    const active = activate(name, x);
    const inner = relu(convolve(`${name}.middle`, relu(convolve(`${name}.narrow`, active)), stride));
    x = apply("Add", [convolve(`${name}.widen`, inner), from === to ? x : convolve(`${name}.shortcut`, active, stride)]);
  }
  const logits = apply("Gemm", [apply("Flatten", [apply("GlobalAveragePool", [activate("last", x)])]), "head", "head.bias"]);

  const graph = {
    name: "resnet164",
    node: nodes,
    initializer: Object.entries(weights).map(([name, { shape, values }]) => ({ name, dataType: FLOAT, dims: shape.map(BigInt), rawData: new Uint8Array(values.buffer) })),
    input: [floats("pixels", [batch, 3, 32, 32])],
    output: [floats(logits, [batch, 10])],
  };
  return toBinary(ModelProtoSchema, create(ModelProtoSchema, { irVersion: 8n, opsetImport: [{ version: 17n }], graph }));
}

/** @type {(name: string, shape: number[]) => import("@bufbuild/protobuf").MessageInitShape<typeof import("onnx-buf").ValueInfoProtoSchema>} */
const floats = (name, shape) => ({
  name,
  type: { value: { case: "tensorType", value: { elemType: FLOAT, shape: { dim: shape.map((size) => ({ value: { case: "dimValue", value: BigInt(size) } })) } } } },
});
