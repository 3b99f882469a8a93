// The first minute, presenting, and taking things away.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { LABS, expect, file, noData, steps, test } from "./visitor.js";

test("the home page scores at once, and leads to the labs", async ({ page, visitor }) => {
  await visitor.open("");
  await expect(visitor.output).toContainText("flagged as insincere");
  await visitor.question.fill("Why is the sky blue?");
  await expect(visitor.output).toContainText("taken as sincere");
  await expect(page.locator(".cards a")).toHaveCount(5);
  await page.getByRole("link", { name: "See how it decides" }).click();
  await expect(page.getByRole("heading", { name: "Is it really a question?" })).toBeVisible();
  await expect(visitor.question).toHaveValue("Why is the sky blue?");
});

test("every lab has a tour whose stops exist, and words for every control", async ({ page, visitor }) => {
  const { tours } = JSON.parse(readFileSync("static/messages/guide.json", "utf8"));
  await visitor.open("questions");
  await visitor.button("Explain the controls").click();
  for (const lab of LABS) {
    await visitor.arrive(lab);
    await visitor.button("Take the tour").click();
    for (const [, text] of tours[lab]) {
      await expect(page.locator(".tour p")).toHaveText(text);
      await expect(page.locator("[data-toured]"), `${lab}: ${text}`).toBeVisible();
      await page.locator(".tour .main").click();
    }
    await visitor.discloseAll();
    await expect(page.locator("main [data-control]:not(:has(.help))").filter({ visible: true })).toHaveText([]);
  }
});

test("keys run the lecture, the screen stays awake, and earlier runs stay on the chart", async ({ page, visitor }) => {
  await page.addInitScript(() => {
    window.awake = 0;
    navigator.wakeLock.request = async () => (window.awake++, { release: () => window.awake-- });
  });
  await visitor.open(`cbr?only=0&${steps(50)}`, { has: noData });
  await expect(visitor.button("Train")).toBeEnabled();
  await page.keyboard.press("s");
  await expect(visitor.status).toContainText("Paused at step 1 ");
  await page.keyboard.press("r");
  await expect(visitor.status).toContainText("Finished");
  const first = await visitor.chart("Error").locator(".line").getAttribute("d");
  await page.keyboard.press("z");
  await visitor.train();
  await expect(visitor.chart("Error").locator(".line")).toHaveAttribute("d", first);
  await visitor.button("New seed").click();
  await visitor.train();
  await expect(visitor.chart("Error").locator(".faded")).toHaveCount(1);
  await expect(page.getByTestId("earlier")).toContainText("seed as in the preset");

  await visitor.chart("Step size").press("ArrowRight");
  await expect(page.locator(".legend").nth(1)).toHaveText("Fixed step 0.1");
  await visitor.button("Table").first().click();
  await expect(visitor.rows("error")).toHaveCount(6);

  await page.keyboard.press("p");
  await expect(visitor.chart("Error").locator(".line")).toHaveCSS("stroke-width", "5px");
  await expect.poll(() => page.evaluate(() => window.awake)).toBe(1);
  await visitor.set({ Theme: "Dark" });
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(20, 24, 30)");
  await page.locator("h1").click();
  await page.keyboard.press("n");
  await expect(page).toHaveURL(/#\/cbr\/system$/);
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Take one step");
});

test("charts, figures, the spec and the model can be taken away, and brought back", async ({ page, visitor }, info) => {
  await visitor.open(`questions?data=classroom&${steps(20)}`, { has: noData });
  await visitor.question.fill("Why do cyclists always think they own the road?");
  await visitor.train();
  await expect(page.getByLabel("Yours: Light GRU")).toBeChecked();
  const score = await visitor.score();
  expect(String((await visitor.saved("PNG")).bytes.subarray(1, 4))).toBe("PNG");
  expect(String((await visitor.saved("SVG")).bytes)).toMatch(/^<svg .*stroke="rgb\(0, 114, 178\)".*training step.*Light GRU, swish/);
  const losses = (await visitor.figures()).filter((line) => line.includes(",batch,"));
  expect(losses).toHaveLength(20);
  await expect(page.getByRole("region", { name: "PyTorch code" })).toContainText(readFileSync("static/pytorch/recurrent.py", "utf8"));

  const spec = await (await visitor.saved("Spec as JSON")).path;
  const lines = execFileSync(`${process.env.CARGO_TARGET_DIR}/release/lectern`, ["train", "--json", spec], { encoding: "utf8", cwd: info.project.testDir });
  const native = JSON.parse(lines.split("\n").find((line) => line.startsWith('{"trained"'))).trained.losses[0];
  expect(Number(losses.find((line) => line.includes(",1,batch")).split(",").at(-1))).toBeCloseTo(native, 4);

  const model = await visitor.saved("light-gru-swish.safetensors");
  await page.getByLabel("The shipped model").check();
  await visitor.disclose("Load a model");
  await page.getByLabel("Drop a model").setInputFiles(file("mine.safetensors", model.bytes));
  await expect(page.getByLabel("mine.safetensors")).toBeChecked();
  await expect.poll(visitor.score).toBe(score);
});

test("the benchmark page times this device", async ({ visitor }) => {
  await visitor.open("benchmark");
  await visitor.button("Time the CPU").click();
  await expect(visitor.rows("timings").first()).toHaveText(/^gru-train[\d.]+$/);
  await visitor.button("Cancel").click();
  expect(String((await visitor.saved("Download the report")).bytes)).toMatch(/Chrome.*\ngru-train\tcpu\t[\d.]+\t[\d.]+\n/s);
});
