// Starts the worker binary that the address names: worker.js?cpu or worker.js?webgpu.

/** @returns {Promise<void>} */
async function start() {
  const name = location.search === "?webgpu" ? "webgpu" : "cpu";
  // These two have no hash in their names, so the browser's copies are checked against the host's.
  const wasm = fetch(`${name}_bg.wasm`, { cache: "no-cache" });
  await (await fetch(`${name}.js`, { cache: "no-cache" })).blob();
  importScripts(`${name}.js`);
  await wasm_bindgen({ module_or_path: wasm });
}

// Job 0 is the worker itself. See src/spec/message.rs.
start().catch((error) => postMessage([0, { Failed: `it could not be loaded (${error})` }]));
