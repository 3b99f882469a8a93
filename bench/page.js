// Measures the page as a visitor meets it, on the CPU device. Each part gets a browser of its own.
// Usage: scripts/bench-page [PART…], where a part is an export of a file in page/.

import { chromium } from "@playwright/test";
import * as memory from "./page/memory.js";
import * as own from "./page/own.js";
import * as start from "./page/start.js";
import { site } from "./page/tools.js";
import * as training from "./page/training.js";
import { launchOptions } from "./site.js";

/** @type {Record<string, (page: import("@playwright/test").Page) => Promise<void>>} */
const parts = { ...start, ...training, ...own, ...memory };

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) {
    if (!(name in parts)) throw new Error(`The parts are ${Object.keys(parts).join(", ")}.`);
    const browser = await chromium.launch(launchOptions(false));
    const page = await browser.newPage();
    page.setDefaultTimeout(600_000);
    await parts[name](page).finally(() => browser.close());
  }
} finally {
  site.close();
}
