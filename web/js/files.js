// Files by path, for the page and the workers alike: the site's own, and those under `kept/`, which the
// person brought or made.
//
// The site's large files are gzipped and named by their content. So they are small on any host, a
// damaged one fails its checksum, and files of two releases cannot be mistaken for each other.

import release from "./release.js";

export const ROOT = new URL("../", import.meta.url);
const SILENCE_MS = 15_000;
const ATTEMPTS = 3;

/** @type {Map<string, Blob>} */
export const kept = new Map();

/** @type {Map<string, Promise<Uint8Array<ArrayBuffer> | null>>} Downloads that were started ahead of need. */
const ahead = new Map();

/** `stalled` is told when a download goes silent, and again, with false, when it is over. */
export const listeners = {
  /** @type {(stalled: boolean) => void} */
  stalled() {},
};

/**
 * One attempt. Gives null where there is no such file.
 * @param {URL | string} url
 * @param {RequestInit} options
 * @param {(bytes: number) => void} progress Hears how much of it has come.
 */
async function attempt(url, options, progress) {
  const silence = new AbortController();
  const watch = () => setTimeout(() => silence.abort(), SILENCE_MS);
  let [timer, bytes] = [watch(), 0];
  try {
    const response = await fetch(url, { ...options, signal: silence.signal });
    if ([403, 404].includes(response.status)) return null;
    if (!response.ok || !response.body) throw new Error(`the host answered ${response.status}`);
    const chunks = [];
    for (let reader = response.body.getReader(), next; !(next = await reader.read()).done; ) {
      clearTimeout(timer);
      timer = watch();
      chunks.push(next.value);
      progress((bytes += next.value.length));
    }
    return new Blob(chunks, { type: response.headers.get("content-type") ?? "" });
  } catch (error) {
    if (silence.signal.aborted) listeners.stalled(true);
    throw silence.signal.aborted || error instanceof TypeError ? new Error("the network failed") : error;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Downloads a file and opens it, in a few attempts. Gives null where there is no such file.
 * @template T
 * @param {URL | string} url
 * @param {(file: Blob) => Promise<T>} open Throws if the file is not what it should be.
 * @param {{cache?: RequestCache, progress?: (bytes: number) => void}} options
 */
export async function download(url, open, { cache = "default", progress = () => {} } = {}) {
  for (let count = 1; ; count++) {
    try {
      const file = await attempt(url, { cache: count > 1 ? "reload" : cache }, progress);
      const opened = file && (await open(file));
      if (count > 1) listeners.stalled(false);
      return opened;
    } catch (error) {
      if (count < ATTEMPTS) continue;
      listeners.stalled(false);
      throw new Error(`${/** @type {Error} */ (error).message}. Try again`, { cause: error });
    }
  }
}

/** @type {(file: Blob) => Promise<Uint8Array<ArrayBuffer>>} */
const bytes = async (file) => new Uint8Array(await file.arrayBuffer());

/** @type {(file: Blob) => Promise<Uint8Array<ArrayBuffer>>} */
export async function unpack(file) {
  const unpacked = new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  return unpacked.then(
    (buffer) => new Uint8Array(buffer),
    () => Promise.reject(new Error("it is damaged")),
  );
}

/** @type {(path: string) => Promise<Uint8Array<ArrayBuffer> | null>} */
async function fromSite(path) {
  if (Object.hasOwn(release.files, path)) {
    const found = await download(new URL(release.files[path][0], ROOT), unpack);
    return found ?? Promise.reject(new Error("the site no longer has it. Reload the page"));
  }
  // Some hosts answer for every missing file with their front page.
  const unlessPage = async (/** @type {Blob} */ file) => (file.type.startsWith("text/html") ? null : bytes(file));
  return release.live && path.startsWith("data/") ? download(new URL(path, ROOT), unlessPage, { cache: "no-cache" }) : null;
}

/**
 * A file's bytes, or null if there is no such file.
 * @param {string} path
 */
export async function find(path) {
  const [own, started] = [kept.get(path), ahead.get(path)];
  ahead.delete(path);
  if (own) return bytes(own).catch(() => Promise.reject(new Error("it is not a file that can be read")));
  return started?.catch(() => fromSite(path)) ?? fromSite(path);
}

/**
 * Downloads files ahead of need: one at a time, so that on a slow line the first is not held up by the rest.
 * @param {string[]} paths
 */
export function prefetch(paths) {
  /** @type {Promise<unknown>} */
  let turn = Promise.resolve();
  for (const path of paths.filter((path) => !kept.has(path) && !ahead.has(path))) {
    const started = turn.then(() => fromSite(path));
    ahead.set(path, started);
    turn = started.catch(() => {});
  }
}

/**
 * Loads and starts one of the WebAssembly programs.
 * @param {string} name
 */
export async function run(name) {
  const [glue, wasm] = await Promise.all([import(`./${name}.js`), find(`${name}_bg.wasm`)]);
  await glue.default({ module_or_path: wasm });
}
