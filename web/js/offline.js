// "Prepare for offline". The page fills a cache, and sw.js answers from it.
//
// The front page goes in last, and names its release's files. So the cache always starts a whole release:
// the old one, until every file of the new one is there.

import { ROOT, download, unpack } from "./files.js";
import running from "./release.js";
import "./sets.js";

/** @typedef {import("./release.js").Release} Release */

const CACHE = `lectern ${ROOT.pathname}`;
/** The release that the cached front page belongs to. */
const PREPARED = new URL("prepared.json", ROOT);
const FRONT = ["icon.svg", "manifest.json", ""];

/** @type {(release: Release) => [string, number][]} */
const wanted = ({ files, scripts }) => [...scripts.map((script) => /** @type {[string, number]} */ ([script, 0])), ...Object.values(files)];
/** @type {(files: [string, number][]) => number} */
const bytes = (files) => files.reduce((sum, [, size]) => sum + size, 0);

/** @type {(cache: Cache, release: Release) => Promise<[string, number][]>} */
async function missing(cache, release) {
  const there = new Set((await cache.keys()).map((request) => request.url));
  return wanted(release).filter(([address]) => !there.has(new URL(address, ROOT).href));
}

/** @type {() => Promise<Release | null>} */
const newest = () => download(new URL("release.json", ROOT), async (file) => JSON.parse(await file.text()), { cache: "no-store" });

/**
 * Works out from the cache how things stand. `report` hears again if the host turns out to have a newer release.
 * @param {(state: string, bytes: number) => void} report Gets the bytes that are still to be fetched.
 */
export async function state(report) {
  if (!isSecureContext || !("serviceWorker" in navigator)) return report("unavailable", 0);
  const cache = await caches.open(CACHE);
  /** @type {Release | undefined} */
  const prepared = await (await cache.match(PREPARED))?.json();
  const lacking = await missing(cache, prepared ?? running);
  const served = (await navigator.serviceWorker.getRegistration(ROOT))?.scope === ROOT.href && (await cache.match(ROOT));
  if (!prepared || !served || lacking.length > 0) return report("unprepared", bytes(lacking));
  report(prepared.id === running.id ? "ready" : "waiting", bytes(wanted(prepared)));

  const latest = await newest().catch(() => null);
  if (latest && latest.id !== prepared.id) return report("outdated", bytes(await missing(cache, latest)));
  if (latest?.id !== running.id) return;
  const needed = new Set([...wanted(running).map(([address]) => address), ...FRONT, PREPARED].map((address) => new URL(address, ROOT).href));
  for (const request of await cache.keys()) if (!needed.has(request.url)) await cache.delete(request);
}

/** @param {(done: number, all: number) => void} progress In bytes. */
export async function prepare(progress) {
  navigator.storage?.persist?.();
  const [cache, release] = [await caches.open(CACHE), (await newest()) ?? running];
  const lacking = await missing(cache, release);
  let done = 0;
  /** @type {(address: string, check: (file: Blob) => Promise<unknown>) => Promise<Response>} */
  const get = async (address, check) => {
    const file = await download(new URL(address, ROOT), async (file) => (await check(file), file), { cache: "no-store", progress: (some) => progress(done + some, bytes(lacking)) });
    return file ? new Response(file) : Promise.reject(new Error("the site has changed meanwhile. Try again"));
  };
  /** @type {(holds: boolean) => Promise<void>} */
  const expect = (holds) => (holds ? Promise.resolve() : Promise.reject(new Error("it is damaged")));
  for (const [address, size] of lacking) {
    await cache.put(new URL(address, ROOT), await get(address, size > 0 ? unpack : (file) => expect(!file.type.startsWith("text/html"))));
    done += size;
  }
  for (const address of FRONT) await cache.put(new URL(address, ROOT), await get(address, async (file) => expect(address !== "" || (await file.text()).includes(release.id))));
  await cache.put(PREPARED, new Response(JSON.stringify(release)));
  await navigator.serviceWorker.register(new URL("sw.js", ROOT));
  await navigator.serviceWorker.ready;
}

export async function forget() {
  const registration = await navigator.serviceWorker.getRegistration(ROOT);
  if (registration?.scope === ROOT.href) await registration.unregister();
  await caches.delete(CACHE);
}
