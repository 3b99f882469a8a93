// The choice of device, in a browser that has an adapter.

import { expect, noData, steps, test } from "./visitor.js";

const posesAsHardware = () => Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { get: () => false });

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
    await page.evaluate((timing) => localStorage.setItem(Object.keys(localStorage).find((key) => key.includes("timing")), timing), timing);
    site.requests.length = 0;
    await page.reload();
    await expect(page.getByTestId("device")).toContainText(new RegExp(`Using ${device}: it is faster.*900 ms`));
    expect(site.requests.includes("webgpu_bg.wasm")).toBe(device === "WebGPU");
  }
});

test("an adapter that gives wrong answers fails its check, and the CPU trains", async ({ page, visitor }) => {
  await visitor.inWorkers( "GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}");
  await visitor.open("questions", { has: noData });
  await visitor.button("Step").click();
  await expect(visitor.status).toContainText("Paused at step 1 of 200 on CPU");
  await expect(page.getByTestId("device")).toContainText("Using CPU: WebGPU failed");
});

test("a WebGPU worker that cannot be loaded leaves the CPU working", async ({ page, visitor }) => {
  await visitor.open("questions", { has: (path) => path !== "webgpu_bg.wasm" });
  await expect(page.getByTestId("device")).toContainText("Using CPU: WebGPU failed (it could not be loaded");
});

const SMALL = `cbr?only=0&training.target=0&${steps(2000)}`;
const KEEP_DEVICE = `const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (wishes) { return (self.device = await requestDevice.call(this, wishes)); }`;

/** Trains on WebGPU up to a checkpoint and past it, and gives the checkpoint's step. */
async function underWay(visitor) {
  await visitor.button("Resume").or(visitor.button("Train")).click();
  await expect(visitor.status).toContainText(/At step [1-9].* on WebGPU/);
  await visitor.button("Pause").click();
  await expect(visitor.status).toContainText("Paused");
  const step = await visitor.step();
  await visitor.button("Resume").click();
  await expect.poll(visitor.step).toBeGreaterThan(step);
  return step;
}

const lossesOf = async (visitor) => (await visitor.figures()).filter((line) => line.includes(",batch,")).map((line) => Number(line.split(",").at(-1)));

test("a lost device is taken up again, and a second loss moves the run to the CPU", async ({ page, visitor }) => {
  await visitor.inWorkers(`{${KEEP_DEVICE}}`);
  await visitor.open(SMALL, { has: noData });
  const step = await underWay(visitor);
  const [second] = await Promise.all([page.waitForEvent("worker"), visitor.worker("webgpu").evaluate(() => self.device.destroy())]);
  const reached = await visitor.step();
  await expect.poll(visitor.step).toBeGreaterThan(Math.max(step, reached) + 3);
  await expect(visitor.status).toContainText("on WebGPU");
  await second.evaluate(() => self.device.destroy());
  await expect(visitor.status).toContainText(/Finished .* on CPU/);
  await expect(page.getByTestId("device")).toContainText("Using CPU: WebGPU failed");
  expect(await lossesOf(visitor)).toHaveLength(2000);
});

const LATE = {
  "begins to give wrong answers": () => (GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}),
  "rejects a shader": () => {
    self.device.createShaderModule({ code: "this is no shader" });
    GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {};
  },
};

for (const [name, fault] of Object.entries(LATE)) {
  test(`nothing is kept from an adapter that ${name} late in a run`, async ({ page, visitor }) => {
    await visitor.inWorkers(`{${KEEP_DEVICE}}`);
    await visitor.open(SMALL, { has: noData });
    await underWay(visitor);
    // The device gets a second chance, which it fails.
    await page.route("**/worker.js?webgpu", (route) => route.abort());
    await visitor.worker("webgpu").evaluate(fault);
    await expect(visitor.status).toContainText(/Finished .* on CPU/);
    const losses = await lossesOf(visitor);
    expect(losses).toHaveLength(2000);
    expect(new Set(losses).size).toBeGreaterThan(1990);
  });
}
