// What it takes to start, and how quickly the page answers.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { release } from "../site.js";
import { FOLDER, LABS, open, quantile, report, site, train, watchThread } from "./tools.js";

/** @typedef {import("@playwright/test").Page} Page */

/** @type {(name: string, paths: string[]) => void} */
function weigh(name, paths) {
  const { files } = release(FOLDER);
  const all = [...new Set(paths)].map((path) => readFileSync(`${FOLDER}/${files[path]?.[0] ?? (path || "index.html")}`));
  report(`${name}, from a host that compresses nothing`, all.reduce((sum, file) => sum + file.length, 0) / 1000, "KB");
  report(`${name}, from one that gzips`, all.reduce((sum, file) => sum + Math.min(file.length, gzipSync(file).length), 0) / 1000, "KB");
}

/** @param {Page} page */
export async function downloads(page) {
  const ofPage = () => site.requests.filter((path) => !/(^|\/)(worker|scorer|cpu|offline|sets)[._]|^(models|data)\//.test(path));
  await open(page, "");
  await page.locator("output b").waitFor();
  weigh("home page", ofPage());
  weigh("first score", site.requests);
  // What the page fetches once a worker has answered is not part of its start.
  await page.route("**/worker.js*", () => {});
  for (const lab of LABS) {
    await page.context().newCDPSession(page).then((devtools) => devtools.send("Network.clearBrowserCache"));
    await open(page, lab);
    await page.getByRole("button", { name: "Train", exact: true }).waitFor();
    weigh(`#/${lab}`, ofPage());
  }
  weigh("WebGPU worker", [`app-${release(FOLDER).id}/webgpu.js`, "webgpu_bg.wasm"]);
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

/** @param {Page} page */
export async function typing(page) {
  await open(page, "questions");
  await page.getByText("there are no words to read").waitFor();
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
}
