// What is kept in this browser: records, each with its files. docs/files.md has the format.

import { ROOT } from "./files.js";

/** @typedef {{id: string, saved: number, bytes: number, sizes: Record<string, number>, record: unknown}} Entry */

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

/**
 * Does some work in one transaction, which is kept whole or not at all.
 * @type {<T>(mode: IDBTransactionMode, work: (records: IDBObjectStore, files: IDBObjectStore) => Promise<T>) => Promise<T>}
 */
async function transact(mode, work) {
  opened ??= (async () => {
    // Two sites on one origin share nothing.
    const request = indexedDB.open(`lectern ${ROOT.pathname}`, 1);
    request.onupgradeneeded = () => ["records", "files"].forEach((name) => request.result.createObjectStore(name));
    return done(request);
  })();
  const transaction = (await opened).transaction(["records", "files"], mode);
  const ended = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const worked = work(transaction.objectStore("records"), transaction.objectStore("files"));
  worked.catch(() => transaction.error ?? transaction.abort());
  return (await Promise.all([worked, ended]))[0];
}

/**
 * Keeps a record with these files and no others. A path is never given new content, so a file that is
 * there already is not written again.
 * @type {(id: string, record: unknown, wanted: Map<string, Blob>) => Promise<void>}
 */
export const put = (id, record, wanted) =>
  transact("readwrite", async (records, files) => {
    /** @type {Record<string, number>} */
    const old = (await done(records.get(id)))?.sizes ?? {};
    for (const path of Object.keys(old)) if (!wanted.has(path)) files.delete([id, path]);
    for (const [path, file] of wanted) if (!(path in old)) files.put(file, [id, path]);
    const sizes = Object.fromEntries([...wanted].map(([path, file]) => [path, file.size]));
    records.put({ id, saved: Date.now(), bytes: Object.values(sizes).reduce((a, b) => a + b, 0), sizes, record }, id);
  });

/** @type {(id: string) => Promise<void>} */
export const remove = (id) =>
  transact("readwrite", async (records, files) => {
    records.delete(id);
    files.delete(IDBKeyRange.bound([id], [id, []]));
  });

/** @type {() => Promise<Entry[]>} Newest first. */
export const entries = () => transact("readonly", async (records) => (await done(records.getAll())).sort((a, b) => b.saved - a.saved));

/** @type {(id: string) => Promise<Map<string, Blob>>} */
export const filesOf = (id) =>
  transact("readonly", async (_, files) => {
    const range = IDBKeyRange.bound([id], [id, []]);
    const [keys, blobs] = await Promise.all([done(files.getAllKeys(range)), done(files.getAll(range))]);
    return new Map(keys.map((key, index) => [/** @type {string[]} */ (key)[1], blobs[index]]));
  });
