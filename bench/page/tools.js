// What the page's measurements share.

import { readdirSync, readFileSync } from "node:fs";
import { serve } from "../site.js";

/** @typedef {import("@playwright/test").Page} Page */

export const FOLDER = process.env.LECTERN_SITE ?? "dist";
/** The places that train. */
export const LABS = ["questions", "activations", "cbr", "cbr/system", "convolution", "convolution/classify", "convolution/text", "resnet"];
export const site = await serve(undefined, FOLDER);

/** @type {(name: string, value: number, unit: string) => void} */
export const report = (name, value, unit) => console.log(`${name.padEnd(60)} ${Number(value.toPrecision(3))} ${unit}`);
/** @type {(values: number[], share?: number) => number} */
export const quantile = (values, share = 0.5) => values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))];
/** @type {(page: Page, name: string) => Promise<void>} */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
/** @type {(page: Page) => import("@playwright/test").Locator} */
export const status = (page) => page.getByTestId("status").filter({ visible: true });

/** @type {(page: Page, lab: string) => Promise<void>} */
export async function open(page, lab) {
  await page.goto("about:blank");
  site.requests.length = 0;
  await page.goto(`${site.url}#/${lab}`);
}

/** @type {(work: () => Promise<unknown>) => Promise<number>} */
export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/**
 * Presses a button that starts training, and gives the seconds until it has finished.
 * @type {(page: Page, button?: string) => Promise<number>}
 */
export async function train(page, button = "Train") {
  await page.getByRole("button", { name: button, exact: true }).click({ trial: true });
  const finished = () => document.querySelector("main > div:not([hidden]) [data-testid=status]")?.textContent?.startsWith("Finished");
  return seconds(() => press(page, button).then(() => page.waitForFunction(finished, null, { polling: 100 })));
}

/**
 * Starts noting the longest time for which the page's thread does not get to a 4 ms timer.
 * @type {(page: Page) => Promise<() => Promise<number>>}
 */
export async function watchThread(page) {
  const watch = await page.evaluateHandle(() => {
    const watch = { last: performance.now(), longest: 0 };
    setInterval(() => Object.assign(watch, { longest: Math.max(watch.longest, performance.now() - watch.last), last: performance.now() }), 4);
    return watch;
  });
  return () => watch.evaluate((watch) => watch.longest);
}

/**
 * The resident memory of the largest tab's process, workers included: at its peak, or now. Linux only.
 * @param {"VmHWM" | "VmRSS"} kind
 */
export function megabytes(kind = "VmHWM") {
  const sizes = readdirSync("/proc").filter((id) => /^\d+$/.test(id)).map((id) => {
    try {
      const renderer = readFileSync(`/proc/${id}/cmdline`, "utf8").includes("--type=renderer");
      return renderer ? Number(new RegExp(`${kind}:\\s*(\\d+)`).exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) : 0;
    } catch {
      return 0;
    }
  });
  return (Math.max(...sizes) * 1024) / 1e6;
}

/**
 * The WebAssembly memory of all the page's workers together. It never shrinks.
 * @param {Page} page
 */
export async function workerMegabytes(page) {
  const size = async () => (await import(new URL(`${location.search.slice(1)}.js`, location.href).href)).initSync().memory.buffer.byteLength;
  const sizes = await Promise.all(page.workers().map((worker) => worker.evaluate(size).catch(() => 0)));
  return sizes.reduce((sum, bytes) => sum + bytes, 0) / 1e6;
}
