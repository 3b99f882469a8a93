// Opens journeys.js in a browser that Playwright cannot steer, and prints what it reports.
// Usage: node tests/browsers/run.js COMMAND…, to which the address is added.

import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { serve } from "../../bench/site.js";

const PAGES = {
  journeys: ["text/html", '<!doctype html><iframe width="1200" height="800"></iframe><script type="module" src="journeys.js"></script>'],
  "journeys.js": ["text/javascript", readFileSync(new URL("journeys.js", import.meta.url))],
};

function end(status) {
  process.kill(-browser.pid);
  process.exit(status);
}

const site = await serve((path, response) => {
  if (path in PAGES) response.writeHead(200, { "content-type": PAGES[path][0] }).end(PAGES[path][1]);
  if (!path.startsWith("report/")) return !(path in PAGES);
  const line = decodeURIComponent(path.slice("report/".length));
  console.log(line);
  if (/^(All passed|Failed)/.test(line)) end(line.startsWith("All") ? 0 : 1);
  return false;
});
const browser = spawn(process.argv[2], [...process.argv.slice(3), `${site.url}journeys`], { stdio: "ignore", detached: true });
setTimeout(() => end(1), 600_000);
