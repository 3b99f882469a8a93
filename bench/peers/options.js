// Reads the command line. Run on its own, it only checks it, which scripts/bench does before the long builds.

import { parseArgs } from "node:util";
import { WORKLOADS } from "./workloads.js";

const DEVICES = ["cpu", "webgpu"];
const PEERS = ["burn", "tfjs", "jax-js", "onnxruntime"];
const USAGE = `Usage: scripts/bench [--json] [--device DEVICE] [--peer PEER]… [--seconds N] [WORKLOAD…]

  WORKLOAD   ${Object.keys(WORKLOADS).join(", ")}
  --device   ${DEVICES.join(", ")}
  --peer     ${PEERS.join(", ")}, or none to time only Lectern
  --seconds  the time that the contestants share for each workload and device, after their first steps (40)
  --json     a line of JSON for each peer, in place of the tables`;

/** @type {(kind: string, names: string[], known: string[]) => string[]} */
function choose(kind, names, known) {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no ${kind} called "${unknown}".`);
  return names.length > 0 ? [...new Set(names)] : known;
}

function read() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        json: { type: "boolean", default: false },
        device: { type: "string", multiple: true, default: [] },
        peer: { type: "string", multiple: true, default: [] },
        seconds: { type: "string", default: "40" },
      },
    });
    if (!/^\d+(\.\d+)?$/.test(values.seconds)) throw new Error(`--seconds takes a number, not "${values.seconds}".`);
    return {
      workloads: choose("workload", positionals, Object.keys(WORKLOADS)),
      devices: choose("device", values.device, DEVICES),
      peers: choose("peer", values.peer, [...PEERS, "none"]).filter((peer) => peer !== "none"),
      seconds: Number(values.seconds),
      json: values.json,
    };
  } catch (error) {
    console.error(`${/** @type {Error} */ (error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}

export const options = read();
