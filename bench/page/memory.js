// Memory and downloads on a phone, and memory over a long time.

import { statSync } from "node:fs";
import { release } from "../site.js";
import { FOLDER, LABS, megabytes, open, press, report, site, status, train, workerMegabytes } from "./tools.js";

/** @typedef {import("@playwright/test").Page} Page */

/** @type {(page: Page, name: string) => Promise<void>} */
const now = async (page, name) => report(`${name}: workers ${(await workerMegabytes(page)).toFixed(0)} MB, the whole tab`, megabytes("VmRSS"), "MB");

/** @param {Page} page */
export async function phone(page) {
  const { files } = release(FOLDER);
  await page.context().newCDPSession(page).then((devtools) => devtools.send("Emulation.setTouchEmulationEnabled", { enabled: true }));
  for (const lab of LABS) {
    await open(page, lab);
    await page.waitForLoadState("networkidle");
    site.requests.length = 0;
    await page.context().newCDPSession(page).then((devtools) => devtools.send("Network.clearBrowserCache"));
    await press(page, "Train");
    await status(page).getByText(/step [1-9]|Working out|Finished/).waitFor();
    // Later shards are fetched ahead of need, and the first step does not wait for them.
    const needed = [...new Set(site.requests.filter((path) => !/training-[1-9]|validation|test\./.test(path)))];
    report(`${lab}: further download to the first step`, needed.reduce((sum, path) => sum + statSync(`${FOLDER}/${files[path]?.[0] ?? path}`).size, 0) / 1e6, "MB");
    await status(page).getByText("Finished").waitFor();
    await now(page, "  at its end");
  }
}

/** @param {Page} page */
export async function flat(page) {
  await open(page, 'questions?data=classroom&model.recurrent.width=16&model.recurrent.vector=16&training.length={"steps":11000}');
  await press(page, "Train");
  for (const step of ["1", "5", "10"]) {
    await status(page).getByText(new RegExp(`step ${step},\\d+ of`)).waitFor();
    await now(page, `step ${step},000`);
  }
  await open(page, "questions");
  for (let resets = 1; resets <= 50; resets++) {
    await press(page, "Step");
    await status(page).getByText("Paused").waitFor();
    await press(page, "Reset");
    if ([5, 25, 50].includes(resets)) await now(page, `reset ${resets}`);
  }
}

/** @param {Page} page */
export async function soak(page) {
  await open(page, "");
  for (let [start, round] = [performance.now(), 1]; performance.now() - start < 20 * 60_000; round++) {
    for (const lab of LABS) {
      await page.evaluate((hash) => new Promise((resolve) => Object.assign(window, { onhashchange: resolve }).location.assign(hash)), `#/${lab}?seed=${round}`);
      await train(page);
    }
    await now(page, `round ${round}, minute ${Math.round((performance.now() - start) / 60_000)}`);
  }
}
