// A lecture file: runs in order, with their files. docs/files.md has the format.

import { saveFile } from "./export.js";

const FORMAT = 1;
const MAX_BYTES = 300_000_000;

/** @typedef {[record: unknown, files: Map<string, Blob>]} Run */

/** @type {(file: Blob) => Promise<string>} */
const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

/** @type {(name: string, runs: Run[]) => Promise<void>} */
export async function save(name, runs) {
  const encode = async (/** @type {Run} */ [record, files]) => ({
    record,
    files: Object.fromEntries(await Promise.all([...files].map(async ([path, file]) => [path, await base64(file)]))),
  });
  const json = JSON.stringify({ format: FORMAT, runs: await Promise.all(runs.map(encode)) }, (_, value) => (value instanceof Uint8Array ? [...value] : value));
  const text = new Blob([json]);
  if (text.size > MAX_BYTES) throw new Error("A lecture holds up to 300 MB. Pick fewer runs.");
  saveFile(name, [await new Response(text.stream().pipeThrough(new CompressionStream("gzip"))).blob()]);
}

/** @type {(file: Blob) => Promise<Run[]>} */
export async function open(file) {
  let room = MAX_BYTES;
  const limit = new TransformStream({ transform: (chunk, next) => ((room -= chunk.length) < 0 ? next.error() : next.enqueue(chunk)) });
  try {
    const lecture = await new Response(file.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit)).json();
    /** @type {(text: string) => Blob} */
    const decode = (text) => {
      const raw = atob(text);
      return new Blob([new Uint8Array(raw.length).map((_, index) => raw.charCodeAt(index))]);
    };
    /** @type {(run: {record: unknown, files: Record<string, string>}) => Run} */
    const run = ({ record, files }) => [record, new Map(Object.entries(files).map(([path, text]) => [path, decode(text)]))];
    if (lecture.format === FORMAT) return lecture.runs.map(run);
  } catch (cause) {
    throw new Error(room < 0 ? "A lecture holds up to 300 MB." : "This is not a lecture file, or it is cut short or damaged.", { cause });
  }
  throw new Error("This lecture is from a later release of Lectern. Update the site.");
}
