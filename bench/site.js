// Serves the built site and starts Chromium, for the benchmarks and the journeys alike.

import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";

/**
 * Serves `dist/` on a free loopback port, under a sub-path, as a plain static host would.
 * @param {(path: string) => Promise<boolean> | boolean} [has] Awaited for each request; false makes it a 404.
 * @returns {Promise<{url: string, requests: string[], close: () => void}>}
 */
export async function serve(has = () => true) {
  const files = sirv("dist", { dev: true, etag: true });
  /** @type {string[]} */
  const requests = [];
  const server = createServer(async (request, response) => {
    const [, path] = /^\/class\/([^?]*)/.exec(request.url ?? "") ?? [];
    if (path !== undefined) requests.push(path);
    if (path === undefined || !(await has(path))) return void response.writeHead(404).end();
    request.url = `/${path}`;
    files(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const close = () => void server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${port}/class/`, requests, close };
}

/**
 * @param {boolean} webgpu Whether to have a WebGPU adapter, which is a software one where there is no GPU.
 * @returns {import("@playwright/test").LaunchOptions}
 */
export function launchOptions(webgpu) {
  const args = ["--host-resolver-rules=MAP class.test 127.0.0.1", "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];
  return { executablePath: process.env.CHROMIUM, args: webgpu ? [...args, "--enable-unsafe-webgpu"] : args };
}
