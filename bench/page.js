// Measures the page as a visitor meets it: downloads, latency, training and memory, on the CPU device.
// Usage: scripts/bench-page [downloads] [typing] [training] [six] [dying] [resnets] [evaluate]

import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { launchOptions, serve } from "./site.js";

/** @typedef {import("@playwright/test").Page} Page */

const SEEDS = [11, 12, 13, 14, 15];
const site = await serve();
const browser = await chromium.launch(launchOptions(false));

/** @type {(name: string, value: number, unit: string) => void} */
const report = (name, value, unit) => console.log(`${name.padEnd(58)}${Number(value.toPrecision(3))} ${unit}`);
/** @type {(values: number[], share?: number) => number} */
const quantile = (values, share = 0.5) => values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))];
/** @type {(paths: string[]) => number} */
const gzippedKb = (paths) => [...new Set(paths)].reduce((sum, path) => sum + gzipSync(readFileSync(`dist/${path || "index.html"}`)).length, 0) / 1000;
/** @type {(page: Page, name: string) => Promise<void>} */
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @type {(page: Page, lab: string) => Promise<unknown>} */
const open = (page, lab) => page.goto("about:blank").then(() => page.goto(`${site.url}#/${lab}`));

/**
 * Does something that starts training, and gives the seconds until it has finished.
 * @type {(page: Page, button: string) => Promise<number>}
 */
async function train(page, button) {
  const start = performance.now();
  await press(page, button);
  await page.waitForFunction(() => document.querySelector("[data-testid=status]")?.textContent?.startsWith("Finished"), null, { polling: 100 });
  return (performance.now() - start) / 1000;
}

/**
 * Types a question, and gives the milliseconds from each key's input event until its score is in the page.
 * @type {(page: Page) => Promise<number[]>}
 */
const type = (page) =>
  page.evaluate(async () => {
    const [box, output] = [document.querySelector("textarea"), document.querySelector("output")];
    if (!box || !output) throw new Error("no question box");
    const text = "Why do so many people who have never owned a bicycle insist that cyclists are ruining every single city in the country?";
    const times = [];
    for (let length = 1; length <= text.length; length++) {
      const scored = new Promise((resolve) => {
        const observer = new MutationObserver(() => output.ariaBusy === "false" && resolve(observer.disconnect()));
        observer.observe(output, { attributes: true });
      });
      const start = performance.now();
      box.value = text.slice(0, length);
      box.dispatchEvent(new Event("input", { bubbles: true }));
      await scored;
      times.push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 40));
    }
    return times;
  });

/**
 * Starts noting the longest time for which the page's thread does not get to a 4 ms timer.
 * @type {(page: Page) => Promise<() => Promise<number>>}
 */
async function watchThread(page) {
  const watch = await page.evaluateHandle(() => {
    const watch = { last: performance.now(), longest: 0 };
    setInterval(() => Object.assign(watch, { longest: Math.max(watch.longest, performance.now() - watch.last), last: performance.now() }), 4);
    return watch;
  });
  return () => watch.evaluate((watch) => watch.longest);
}

/** The peak resident memory of the largest tab's process, workers included. Linux only. */
function peakMegabytes() {
  const peaks = readdirSync("/proc").filter((id) => /^\d+$/.test(id)).map((id) => {
    try {
      const renderer = readFileSync(`/proc/${id}/cmdline`, "utf8").includes("--type=renderer");
      return renderer ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) : 0;
    } catch {
      return 0;
    }
  });
  return (Math.max(...peaks) * 1024) / 1e6;
}

/** @type {Record<string, (page: Page) => Promise<void>>} */
const parts = {
  async downloads() {
    const ofWorker = /^(worker\.js|cpu|models|data)/;
    report("usable page, gzipped", gzippedKb(site.requests.filter((path) => !ofWorker.test(path))), "KB");
    report("everything up to the first score, gzipped", gzippedKb(site.requests), "KB");
    report("WebGPU worker, gzipped", gzippedKb(["webgpu.js", "webgpu_bg.wasm"]), "KB");
  },

  async typing(page) {
    const idle = await type(page);
    const longestBlock = await watchThread(page);
    const trained = train(page, "Train");
    const busy = await type(page);
    await trained;
    for (const [name, times] of Object.entries({ idle, "during training": busy })) {
      report(`keystroke to score, ${name}: median`, quantile(times), "ms");
      report(`keystroke to score, ${name}: worst`, quantile(times, 1), "ms");
    }
    report("longest block of the page's thread in a whole run", await longestBlock(), "ms");
  },

  async training(page) {
    await page.getByText("Settings", { exact: true }).click();
    for (const vectors of ["Random", "Pretrained"]) {
      await page.getByLabel("Word vectors").selectOption({ label: vectors });
      const [seconds, f1s] = /** @type {number[][]} */ ([[], []]);
      for (const seed of SEEDS) {
        await page.getByLabel("Seed").fill(String(seed));
        seconds.push(await train(page, "Train"));
        f1s.push(Number(await page.getByTestId("results").locator("td b").first().innerText()));
      }
      report(`${vectors} vectors: median test F1 (${f1s.join(" ")})`, quantile(f1s), "");
      report(`${vectors} vectors: median time`, quantile(seconds), "s");
    }
    report("peak memory", peakMegabytes(), "MB");
  },

  async six(page) {
    const longestBlock = await watchThread(page);
    report("questions-six", await train(page, "Race the paper's six"), "s");
    report("questions-six: peak memory", peakMegabytes(), "MB");
    report("questions-six: longest block of the page's thread", await longestBlock(), "ms");
    for (const row of await page.getByTestId("results").locator("tr").allInnerTexts()) console.log(row.replace(/\s+/g, " "));
  },

  async dying(page) {
    await open(page, "activations");
    report("dying-relu", await train(page, "Train"), "s");
    await train(page, "Repeat with 5 seeds");
    console.log(await page.getByTestId("verdict").innerText());
  },

  async resnets(page) {
    await open(page, "resnet");
    await page.getByText("Settings", { exact: true }).click();
    /** @type {(row: number, column: number) => Promise<number>} */
    const cell = (row, column) => page.getByTestId("results").locator("tbody tr").nth(row).locator("td").nth(column).innerText().then(parseFloat);
    /** @type {[string, string, () => Promise<number>][]} */
    const presets = [
      ["One small ResNet", "test accuracy", () => cell(0, 1)],
      ["Race plain against residual", "deep nets' gap in training error", async () => (await cell(2, 0)) - (await cell(3, 0))],
    ];
    for (const [preset, figure, read] of presets) {
      await press(page, preset);
      const [seconds, values] = /** @type {number[][]} */ ([[], []]);
      for (const seed of SEEDS) {
        if (await page.getByLabel("Seed").isDisabled()) await press(page, "Reset");
        await page.getByLabel("Seed").fill(String(seed));
        seconds.push(await train(page, "Train"));
        values.push(await read());
      }
      report(`${figure} (${values.join(" ")})`, quantile(values), "%");
      report(`${preset}: median time`, quantile(seconds), "s");
    }
    report("peak memory", peakMegabytes(), "MB");
  },

  async evaluate(page) {
    await open(page, "resnet");
    await page.getByText("Evaluate on the test set").click();
    const start = performance.now();
    await press(page, "Evaluate");
    console.log(await page.getByText("of 10,000 right").innerText());
    report("evaluating ResNet-164", (performance.now() - start) / 1000, "s");
    report("evaluating ResNet-164: peak memory", peakMegabytes(), "MB");
  },
};

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) {
    if (!(name in parts)) throw new Error(`The parts are ${Object.keys(parts).join(", ")}.`);
    const page = await browser.newPage();
    page.setDefaultTimeout(600_000);
    site.requests.length = 0;
    await page.goto(site.url);
    await page.getByText("there are no words to read").waitFor();
    await parts[name](page);
    await page.close();
  }
} finally {
  await browser.close();
  site.close();
}
