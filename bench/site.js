// Serves the built site and starts Chromium, for the benchmarks and the journeys alike.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import sirv from "sirv";

/** @type {(folder?: string) => import("../web/js/release.js").Release} */
export const release = (folder = "dist") => JSON.parse(readFileSync(`${folder}/release.json`, "utf8"));

/**
 * Serves a site on a free loopback port, under a sub-path, as a plain static host would. In `requests`
 * and for `has`, a packed file goes by the path that it had before it was packed.
 * @param {(path: string, response: import("node:http").ServerResponse) => Promise<boolean> | boolean} [has]
 *   Awaited for each request. False makes it a 404, unless `has` has answered it itself.
 * @returns {Promise<{url: string, requests: string[], sent: () => number, close: () => void}>}
 */
export async function serve(has = () => true, folder = "dist") {
  const files = sirv(folder, { dev: true, etag: true });
  const paths = new Map(Object.entries(release(folder).files).map(([path, [address]]) => [address, path]));
  /** @type {string[]} */
  const requests = [];
  const server = createServer(async (request, response) => {
    const [, address] = /^\/(?:class|other)\/([^?]*)/.exec(request.url ?? "") ?? [];
    const path = paths.get(address) ?? address;
    if (path !== undefined) requests.push(path);
    if (path === undefined || !(await has(path, response))) return void (response.headersSent || response.writeHead(404).end());
    request.url = `/${address}`;
    files(request, response);
  });
  /** @type {import("node:net").Socket[]} */
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const sent = () => sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0);
  return { url: `http://127.0.0.1:${port}/class/`, requests, sent, close: () => void server.close().closeAllConnections() };
}

/**
 * @param {boolean} webgpu Whether to have a WebGPU adapter, which is a software one where there is no GPU.
 * @returns {import("@playwright/test").LaunchOptions}
 */
export function launchOptions(webgpu) {
  const args = ["--host-resolver-rules=MAP class.test 127.0.0.1", "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
  return { executablePath: process.env.CHROMIUM, args: webgpu ? [...args, "--enable-unsafe-webgpu"] : args };
}
