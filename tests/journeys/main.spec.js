// The main journeys. They run without WebGPU, and again on a software adapter.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, installed, noData, test } from "./visitor.js";

test("a typed question gets its score, with no data on the site", async ({ page, visitor }) => {
  await visitor.open("questions", { has: noData });
  await expect(page.getByTestId("device")).toContainText(`Using ${visitor.device}`);
  await expect(visitor.output).toContainText("Cannot judge: there are no words");
  await visitor.question.pressSequentially("Why is the sky blue?");
  await expect(visitor.output).toContainText("taken as sincere");
  expect(await visitor.score()).toBeLessThan(5);

  const examples = await page.getByRole("group", { name: "Examples" }).getByRole("button").all();
  for (const [index, example] of examples.entries()) {
    await example.click();
    await expect(page.locator("output[aria-busy=false]")).toContainText(index < 2 ? "taken as sincere" : "flagged as insincere");
  }
  await visitor.question.fill("Почему небо голубое?");
  await expect(visitor.output).toContainText("does not look like English");
  await visitor.question.fill("asdfgh qwrtzp");
  await expect(visitor.output).toContainText("knows too few");
  await visitor.question.fill(`${"why is it so ".repeat(32)}<b>unread</b> and more`);
  await expect(page.getByTestId("cut").locator("s")).toHaveText("<b>unread</b> and more…");
});

test("training steps, pauses, resumes and resets on the real questions", async ({ page, visitor }) => {
  test.skip(!installed.quora, "Quora's questions are not installed");
  await visitor.open("questions");
  const step = async () => Number(/step ([\d,]+)/.exec(await visitor.status.innerText())[1].replace(",", ""));
  await visitor.button("Train").click();
  await expect(visitor.status).toContainText(new RegExp(`of 1,724 on ${visitor.device}, about .* left`));
  await expect(page.getByTestId("data")).toContainText("55,128 to learn from");
  await visitor.button("Pause").click();
  await expect(visitor.status).toContainText("Paused");
  const paused = await step();
  await expect(page.getByRole("img", { name: /^Loss/ }).locator(".line")).toHaveAttribute("d", /^M[\d. ]+(L[\d. ]+)+$/);
  await visitor.button("Step").click();
  await expect(visitor.status).toContainText("Paused");
  expect(await step()).toBe(paused + 1);
  await visitor.button("Resume").click();
  await expect.poll(step).toBeGreaterThan(paused + 2);

  await visitor.question.fill("Does scoring wait for training?");
  await expect(visitor.output).toContainText("taken as sincere");
  await visitor.button("Reset").click();
  await expect(visitor.status).toHaveText("Ready.");
  await expect(page.locator(".plot .line")).toHaveCount(0);
});

test("with no data, a model learns the classroom questions and then scores", async ({ page, visitor }) => {
  await visitor.open("questions", { has: noData });
  await expect(page.getByTestId("data")).toContainText("built-in classroom questions");
  await visitor.question.fill("Why do cyclists always think they own the whole road?");
  const shipped = await visitor.score();
  if (visitor.device === "WebGPU") {
    await visitor.disclose("Settings");
    await visitor.set({ Units: 16, "Vector size": 16, Epochs: 4, "Step size": 0.02 });
  }
  await visitor.button("Train").click();
  await expect(visitor.status).toContainText(new RegExp(`Finished in .* on ${visitor.device}`));
  await expect(page.getByRole("img", { name: /^Validation F1/ }).locator(".line")).toHaveAttribute("d", /(L[\d. ]+){11}/);
  expect(Number(await page.getByTestId("results").locator("td b").first().innerText())).toBeGreaterThan(0.7);

  await expect(page.getByLabel("Yours: Light GRU, swish")).toBeChecked();
  await expect(visitor.output).toContainText("flagged as insincere");
  expect(await visitor.score()).not.toBe(shipped);
  await page.getByLabel("The shipped model").check();
  await expect.poll(visitor.score).toBe(shipped);
});

test("ResNet-164 classifies a test image", async ({ page, visitor }) => {
  test.skip(!installed.cifar10, "CIFAR-10 is not installed");
  await visitor.open("resnet");
  await visitor.button("Test image 5: frog").click();
  await expect(page.getByTestId("answer")).toHaveText(/It says frog .* That is right\./);
  await expect(page.getByTestId("facts")).toContainText(new RegExp(`^164 layers.* runs on ${visitor.device}`));
  const chances = (await page.getByTestId("classes").locator("b").allInnerTexts()).map(parseFloat);
  expect(chances).toHaveLength(10);
  expect(Math.abs(chances.reduce((a, b) => a + b) - 100)).toBeLessThan(2);
  await visitor.button("Next").click();
  await expect(page.getByRole("button", { name: "Test image 51:" })).toBeVisible();
});

test("with no data, ResNet-164 classifies a dropped photo and refuses other files", async ({ page, visitor }) => {
  await visitor.open("resnet", { has: noData });
  await expect(page.getByText("test images are not installed")).toBeVisible();
  const dataTransfer = await page.evaluateHandle(async () => {
    const pen = new OffscreenCanvas(640, 480).getContext("2d");
    pen.fillStyle = "#6aa5e8";
    pen.fillRect(0, 0, 640, 480);
    pen.fillStyle = "#eee";
    pen.fill(new Path2D("M110 240l40-18h150l-70-110h36l120 110h110l30-50h20l-14 68 14 40h-30l-20-22H386L266 368h-36l70-110H150z"));
    const transfer = new DataTransfer();
    transfer.items.add(new File([await pen.canvas.convertToBlob({ type: "image/jpeg" })], "sky.jpg"));
    return transfer;
  });
  await page.getByText("Drop a photo").dispatchEvent("drop", { dataTransfer });
  await expect(page.getByTestId("answer")).toContainText("It says airplane");

  await page.getByLabel("Drop a photo").setInputFiles({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("Dear class,") });
  await expect(page.getByRole("alert")).toContainText("notes.png is not a picture");
  await expect(page.getByTestId("answer")).toContainText("It says airplane");
});

test("public checkpoints give PyTorch's logits", async ({ page, visitor }) => {
  const copy = process.env.LECTERN_DATA;
  test.skip(!installed.cifar10 || !existsSync(`${copy}/expected`), "needs a local copy of the checkpoints");
  await visitor.open("resnet");
  for (const name of readdirSync(`${copy}/checkpoints`)) {
    await page.getByLabel("Bring your own checkpoint").setInputFiles(`${copy}/checkpoints/${name}`);
    await expect(page.getByLabel("Network").locator("option:checked")).toHaveText(name);
    await visitor.button("Test image 1: cat").click();
    await expect(page.getByTestId("answer")).toContainText("It says");
    const known = JSON.parse(readFileSync(`${copy}/expected/${name.split(".")[0]}.json`, "utf8")).logits_of_first_8[0];
    const logits = await page.getByTestId("classes").locator("b").evaluateAll((all) => all.map((b) => Number(b.title.slice(6))));
    known.forEach((logit, index) => expect(Math.abs(logits[index] - logit), name).toBeLessThan(1e-3));
  }
});

test("a small ResNet takes training steps", async ({ page, visitor }) => {
  await visitor.open("resnet", { has: noData });
  await visitor.disclose("Settings");
  await visitor.set({ "First channels": "4", "First maps": "8 × 8", Batch: 8 });
  await visitor.button("Step").click();
  await expect(visitor.status).toContainText(new RegExp(`Paused at step 1 of .* on ${visitor.device}`));
  await expect(page.getByRole("img", { name: /^Gradient by layer/ }).locator(".line")).toHaveCount(1);
});
