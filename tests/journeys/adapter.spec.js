// The choice of device, in a browser that has an adapter.

import { expect, noData, test } from "./visitor.js";

const posesAsHardware = () => Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { get: () => false });

/** Runs `code` in each worker before the engine starts. */
const inWorkers = (page, code) =>
  page.route("**/worker.js*", async (route) => route.fulfill({ contentType: "text/javascript", body: `${code};${await (await route.fetch()).text()}` }));

test("a software adapter is not used, or downloaded for, until it is asked for", async ({ page, visitor }) => {
  const site = await visitor.open("questions", { query: "" });
  await expect(page.getByTestId("device")).toContainText("Using CPU: this browser's WebGPU is a software imitation");
  await expect(visitor.output).toContainText("no words");
  expect(site.requests).not.toContain("webgpu_bg.wasm");
  await visitor.set({ Device: "WebGPU" });
  await expect(page.getByTestId("device")).toContainText("Using WebGPU: you asked");
  await expect(page).toHaveURL(/\?device=webgpu#\/questions$/);
});

test("a real adapter is checked and timed, and the timing is remembered", async ({ page, visitor }) => {
  await page.addInitScript(posesAsHardware);
  const site = await visitor.open("questions", { query: "" });
  await expect(page.getByTestId("device")).toContainText("it is faster at this work here");
  expect(site.requests.indexOf("webgpu_bg.wasm")).toBeGreaterThan(site.requests.indexOf("models/scorer.safetensors"));

  for (const [timing, device] of [["7 900", "CPU"], ["900 7", "WebGPU"]]) {
    await page.evaluate((timing) => localStorage.setItem(localStorage.key(0), timing), timing);
    site.requests.length = 0;
    await page.reload();
    await expect(page.getByTestId("device")).toContainText(new RegExp(`Using ${device}: it is faster.*900 ms`));
    expect(site.requests.includes("webgpu_bg.wasm")).toBe(device === "WebGPU");
  }
});

test("an adapter that gives wrong answers fails its check, and the CPU trains", async ({ page, visitor }) => {
  await inWorkers(page, "GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}");
  await visitor.open("questions", { has: noData });
  await visitor.button("Step").click();
  await expect(visitor.status).toContainText("Paused at step 1 of 200 on CPU");
  await expect(page.getByTestId("device")).toContainText("Using CPU: WebGPU failed");
});

test("a WebGPU worker that cannot be loaded leaves the CPU working", async ({ page, visitor }) => {
  await visitor.open("questions", { has: (path) => path !== "webgpu_bg.wasm" });
  await expect(page.getByTestId("device")).toContainText("Using CPU: WebGPU failed (it could not be loaded");
});
