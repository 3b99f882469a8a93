// Starts the page. Its Rust reaches the browser's plumbing through `host`: see web/page/src/host.rs.

import * as files from "./files.js";
import * as looks from "./looks.js";
import release from "./release.js";
import * as storage from "./storage.js";

/** What is seldom needed is loaded when it first is. */
const later =
  (/** @type {string} */ module, /** @type {string} */ name) =>
  async (/** @type {unknown[]} */ ...values) =>
    (await import(`./${module}.js`))[name](...values);

const host = {
  ...looks,
  ...storage,
  lan: () => release.lan,
  spawn: (/** @type {string} */ name) => new Worker(new URL(`worker.js?${name}`, import.meta.url), { type: "module" }),
  fetchFile: (/** @type {string} */ url) => files.download(url, async (file) => file),
  fetchProgram: async (/** @type {string} */ name) => new Response(await files.find(name), { headers: { "content-type": "application/wasm" } }),
  dropped: later("drop", "dropped"),
  saveFile: later("export", "saveFile"),
  saveChart: later("export", "saveChart"),
  saveMetrics: later("export", "saveMetrics"),
  saveLecture: later("lecture", "save"),
  openLecture: later("lecture", "open"),
  offlineState: later("offline", "state"),
  prepareOffline: later("offline", "prepare"),
  forgetOffline: later("offline", "forget"),
  tour: later("guide", "tour"),
  explain: later("guide", "explain"),
  snippet: async (/** @type {string} */ name) => (await fetch(new URL(`pytorch/${name}.py`, import.meta.url))).text(),
};
Object.assign(globalThis, { host });

/** @param {string} message */
function say(message) {
  const notice = document.querySelector("#starting [role=status]");
  if (notice) notice.textContent = message;
}

files.listeners.stalled = (stalled) => say(stalled ? "The download has been silent for 15 s. Trying again…" : "");
looks.start();
if ("WebAssembly" in globalThis) files.run("lectern-page").catch((error) => say(`Lectern could not be loaded: ${error.message}.`));
