// Serves the contestants' workers. Without cross-origin isolation, none of them can start threads.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { release } from "../site.js";

/** @type {(path: string) => string} */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @type {(peer: string) => Buffer} */
const bundle = (peer) =>
  execFileSync(here("node_modules/.bin/esbuild"), [here(`frameworks/${peer}.js`), "--bundle", "--format=esm", "--log-level=error"], { maxBuffer: Infinity });

/**
 * @param {string[]} peers
 * @returns {Promise<{url: string, close: () => void}>}
 */
export async function serve(peers) {
  if (!existsSync("dist/release.json")) throw new Error("The site is not built. Run scripts/bench, which builds it.");
  const counter = readFileSync(here("count.js"));
  /** @type {Map<string, string | Buffer>} */
  const scripts = new Map([
    ["/contestant.js", readFileSync(here("contestant.js"), "utf8")],
    ["/lectern.js", `${counter}await import("/site/app-${release().id}/worker.js");`],
  ]);
  for (const peer of peers) scripts.set(`/${peer}.js`, Buffer.concat([counter, bundle(peer)]));
  const folders = new Map([
    ["site", "dist"],
    ["stock", join(process.env.CARGO_TARGET_DIR ?? "target", "stock")],
    ["packages", here("node_modules")],
  ]);

  const server = createServer((request, response) => {
    const [path] = (request.url ?? "").split("?");
    if (path === "/") return void response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html><title>Benchmark</title>");
    if (scripts.has(path)) return void response.writeHead(200, { "content-type": "text/javascript" }).end(scripts.get(path));
    const [, name, ...rest] = path.split("/");
    const folder = folders.get(name);
    if (!folder) return void response.writeHead(404).end();
    request.url = `/${rest.join("/")}`;
    sirv(folder, { dev: true })(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${port}/`, close: () => void server.close().closeAllConnections() };
}
