// Faults of the workers and of the network. Those of a GPU are in adapter.spec.js.

import { readFileSync } from "node:fs";
import { release } from "../../bench/site.js";
import { expect, noData, steps, test } from "./visitor.js";

const RUN = `questions?model.recurrent.width=16&${steps(300)}`;

const FAULTS = {
  panics: () => self.onmessage({ data: "nonsense" }),
  "runs out of memory": async () => {
    const { memory } = (await import(new URL("cpu.js", location))).initSync();
    memory.grow(2 ** 16 - memory.buffer.byteLength / 2 ** 16);
    self.onmessage({ data: [1e6, { Bench: "resnet20-train" }] });
  },
};

for (const [name, fault] of Object.entries(FAULTS)) {
  test(`a worker that ${name} leaves the run resumable`, async ({ page, visitor }) => {
    await visitor.open(RUN, { has: noData });
    await visitor.button("Step").click();
    await expect(visitor.status).toContainText("Paused");
    await page.keyboard.type("rr");
    await expect(visitor.status).toContainText("Paused");
    await visitor.worker("cpu").evaluate(fault).catch(() => {});
    await expect(page.getByRole("alert")).toContainText("The engine stopped");
    await visitor.train("Resume");
    expect((await visitor.figures()).filter((line) => line.includes(",batch,"))).toHaveLength(300);
    visitor.faults.length = 0;
  });
}

const model = readFileSync(`dist/${release().files["models/scorer.safetensors"][0]}`);
const DOWNLOADS = {
  "is cut": (response) => response.writeHead(200, { "content-length": model.length }).write(model.subarray(0, 9999), () => response.destroy()),
  "is corrupt": (response) => response.writeHead(200).end(Buffer.from(model).fill(7, 5000, 5004)),
  "is an error page": (response) => response.writeHead(200, { "content-type": "text/html" }).end("<h1>Sign in to the Wi-Fi</h1>"),
};

for (const [name, answer] of Object.entries(DOWNLOADS)) {
  test(`a download that ${name} is refused, and can be tried again`, async ({ page, visitor }) => {
    let broken = true;
    await visitor.open("", { has: (path, response) => !(broken && path.startsWith("models/") && (answer(response), true)) });
    await expect(page.getByRole("alert")).toContainText(/could not be loaded: (the network failed|it is damaged)/);
    broken = false;
    await visitor.button("Try again").click();
    await expect(visitor.output).toContainText("flagged as insincere");
  });
}

test("a silent download says so, and is retried", async ({ page, visitor }) => {
  await visitor.inWorkers("const wait = setTimeout; self.setTimeout = (task, ms) => wait(task, ms === 15000 ? 1500 : ms)");
  let heard;
  const told = new Promise((resolve) => (heard = resolve));
  await visitor.open("", { has: (path) => !path.startsWith("models/") || told });
  await expect(page.getByRole("alert")).toContainText("silent for 15 s. Trying again");
  heard(true);
  await expect(visitor.output).toContainText("flagged as insincere");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a lab's code that fails to download can be asked for again", async ({ visitor }) => {
  let online = false;
  await visitor.open("cbr", { has: (path) => online || !path.includes("split_cbr") });
  await expect(visitor.button("Try again")).toBeVisible();
  online = true;
  await visitor.button("Try again").click();
  await expect(visitor.button("Train")).toBeEnabled();
});

test("training needs neither timers nor frames, which a hidden tab holds back", async ({ page, visitor }) => {
  const starve = () => ["setTimeout", "setInterval", "requestAnimationFrame"].forEach((name) => (globalThis[name] = () => 0));
  await visitor.inWorkers(`(${starve})()`);
  await page.addInitScript(starve);
  await page.addInitScript(() => Object.defineProperty(document, "hidden", { value: true }));
  await visitor.open(RUN, { has: noData });
  await visitor.train();
  await page.reload();
  await expect(visitor.status).toContainText("Recorded earlier");
});
