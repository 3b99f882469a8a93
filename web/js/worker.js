// Starts the worker binary that the address names, as in worker.js?cpu. See src/spec/message.rs.

import * as files from "./files.js";
import "./sets.js";

/** Job 0 is the worker itself. */
const die = (/** @type {string} */ cause) => postMessage([0, { Failed: cause }]);

Object.assign(globalThis, { files });
files.listeners.stalled = (stalled) => postMessage({ stalled });

// Requests are arrays, and go on to the engine. Any other message brings a kept file, or takes one away.
addEventListener("message", (event) => {
  if (Array.isArray(event.data)) return;
  event.stopImmediatePropagation();
  const { path, file } = event.data;
  if (file) files.kept.set(path, file);
  else files.kept.delete(path);
});

// After a lost device or a rejected command, a GPU goes on answering, but with zeros.
if ("GPUAdapter" in globalThis) {
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (wishes) {
    const device = await requestDevice.call(this, wishes);
    device.lost.then(() => die("the graphics device was lost"));
    device.addEventListener("uncapturederror", (event) => die(/** @type {GPUUncapturedErrorEvent} */ (event).error.message.split("\n")[0]));
    return device;
  };
}

addEventListener("unhandledrejection", () => die("it failed, or ran out of memory"));
files.run(location.search.slice(1)).catch((error) => die(`it could not be loaded (${error.message})`));
