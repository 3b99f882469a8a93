// Times all contestants on one workload and device, in turns, so that a change in the machine's pace touches them alike.

import { setTimeout as sleep } from "node:timers/promises";

/**
 * @typedef {import("@playwright/test").Browser} Browser
 * @typedef {import("./contestant.js").Counts} Counts
 * @typedef {{ms: number | null, first_ms: number | null, steps: number, reason?: string} & Partial<Counts>} Result
 */

export const OURS = "lectern";
export const CAP_SECONDS = 180;
const ROUNDS = 20;
const WARM_UP_SHARE = 1 / 3;

/**
 * @param {Browser} browser
 * @param {string} url The server's.
 * @param {{workload: string, device: string, names: string[], seconds: number}} race
 * @returns {Promise<Result[]>} In the order of the names.
 */
export async function race(browser, url, { workload, device, names, seconds }) {
  const page = await browser.newPage();
  try {
    await page.goto(url);
    const lanes = [];
    for (const name of names) {
      const lane = await enter(page, name, workload, device);
      await lane.step();
      // Compilers carry on in the background after a first step.
      await quiet(browser);
      lanes.push(lane);
    }

    // Everyone gets the same time, so a quick contestant takes many steps a round and a slow one sits rounds out.
    const share = (1000 * seconds) / lanes.filter((lane) => !lane.reason).length;
    for (let round = 1; round <= ROUNDS; round++) {
      for (const lane of lanes) {
        while (!lane.reason && (lane.times.length < 2 || lane.spent < (share * round) / ROUNDS)) {
          const start = performance.now();
          await lane.step();
          lane.spent += performance.now() - start;
          // The GPU's process still works through what a stopped worker has submitted.
          if (lane.reason) await quiet(browser);
        }
      }
    }
    return lanes.map(summarise);
  } finally {
    await page.close();
    await quiet(browser);
  }
}

/**
 * @typedef {{times: number[], spent: number, counts?: Counts, reason?: string, step: () => Promise<void>}} Lane
 * @param {import("@playwright/test").Page} page
 * @param {string} name
 * @param {string} workload
 * @param {string} device
 * @returns {Promise<Lane>}
 */
async function enter(page, name, workload, device) {
  const contestant = await page.evaluateHandle(
    async ({ module, url, cap }) => {
      /** @type {typeof import("./contestant.js")} */
      const { Contestant } = await import(module);
      return new Contestant(url, cap);
    },
    { module: "/contestant.js", url: `/${name}.js?${device}`, cap: CAP_SECONDS },
  );
  /** @type {Lane} */
  const lane = {
    times: [],
    spent: 0,
    async step() {
      const outcome = await contestant.evaluate((contestant, workload) => contestant.step(workload), workload);
      if ("reason" in outcome) return void (lane.reason = outcome.reason || "it failed without saying why");
      lane.times.push(outcome.ms);
      if (device === "webgpu") lane.counts = outcome.counts;
    },
  };
  return lane;
}

/** @type {(lane: Lane) => Result} */
function summarise({ times: [first, ...later], counts, reason }) {
  /** @type {(ms: number | undefined) => number | null} */
  const tenths = (ms) => (ms === undefined ? null : Math.round(10 * ms) / 10);
  if (reason) return { ms: null, first_ms: tenths(first), steps: 0, reason };
  const warm = later.slice(Math.round(WARM_UP_SHARE * later.length)).sort((a, b) => a - b);
  const middle = (warm.length - 1) / 2;
  const median = (warm[Math.floor(middle)] + warm[Math.ceil(middle)]) / 2;
  return { ms: tenths(median), first_ms: tenths(first), steps: warm.length, ...counts };
}

/**
 * Waits until the browser's processes together use under a fifth of a core.
 * @param {Browser} browser
 */
async function quiet(browser) {
  const pause = 0.25;
  const devtools = await browser.newBrowserCDPSession();
  const used = async () => (await devtools.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
  for (let waited = 0; waited < CAP_SECONDS; waited += pause) {
    const before = await used();
    await sleep(1000 * pause);
    if (Math.abs((await used()) - before) < pause / 5) break;
  }
  await devtools.detach();
}
