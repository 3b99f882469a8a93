// Times Lectern against other frameworks in one Chromium run. options.js has the usage.

import { chromium } from "@playwright/test";
import { launchOptions } from "../site.js";
import { options } from "./options.js";
import { OURS, race } from "./race.js";
import { jsonLines, table } from "./report.js";
import { serve } from "./server.js";

const { workloads, devices, peers, seconds, json } = options;
const server = await serve(peers);
const browser = await chromium.launch(launchOptions(true));

async function adapter() {
  const page = await browser.newPage();
  await page.goto(server.url);
  const name = await page.evaluate(async () => {
    const info = (await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }))?.info;
    return info ? `${info.vendor} ${info.architecture}` : "none";
  });
  await page.close();
  return name;
}

try {
  console.error(`Chromium ${browser.version()}, WebGPU adapter: ${await adapter()}\n`);
  for (const workload of workloads) {
    for (const device of devices) {
      const [ours, ...others] = await race(browser, server.url, { workload, device, names: [OURS, ...peers], seconds });
      console.log((json ? jsonLines : table)({ workload, device, ours, peers: peers.map((peer, index) => [peer, others[index]]) }));
      if (ours.reason) process.exitCode = 1;
    }
  }
} finally {
  await browser.close();
  server.close();
}
