import { readFileSync } from "node:fs";
import { expect, installed, noData, test } from "./visitor.js";

const needsCifar = () => test.skip(!installed.cifar10, "CIFAR-10 is not installed");
const chances = (page) => page.locator("[data-testid=classes][aria-busy=false]").innerText();

test("edits and switched-off blocks change the answer, and undoing them restores it", async ({ page, visitor }) => {
  needsCifar();
  await visitor.open("resnet");
  await visitor.set({ Network: "ResNet-20" });
  await visitor.button("Test image 2: ship").click();
  await expect(page.getByRole("img", { name: "Evidence for ship" })).toBeVisible();
  await visitor.button("truck").click();
  await expect(page.getByRole("img", { name: "Evidence for truck" })).toBeVisible();
  await visitor.disclose("Open the network");
  await expect(page.getByRole("button", { name: /^Block/ })).toHaveCount(9);
  await visitor.button("Block 4").click();
  await expect(page.getByRole("heading", { name: /Block 4 adds \d+% to its shortcut/ })).toBeVisible();
  await expect(page.getByRole("img", { name: /^The correction/ })).toHaveCount(16);

  const logit = () => page.locator("[data-testid=classes][aria-busy=false] b").first().getAttribute("title");
  const before = await logit();
  const changes = { Flip: [true, false], Shift: [5, 0], Noise: [0.2, 0], "Switch this block off": [true, false], "Pixel scaling": ["From 0 to 1", "As its family does"] };
  for (const [label, [on, off]] of Object.entries(changes)) {
    await visitor.set({ [label]: on });
    await expect.poll(logit).not.toBe(before);
    await visitor.set({ [label]: off });
    await expect.poll(logit).toBe(before);
  }
});

test("the depths answer side by side, and are downloaded only then", async ({ page, visitor }) => {
  needsCifar();
  const site = await visitor.open("resnet");
  await visitor.button("Test image 5: frog").click();
  await expect(page.getByTestId("answer")).toContainText("frog");
  expect(site.requests).not.toContain("models/resnet56.safetensors");
  await visitor.disclose("Compare depths");
  const sizes = ["272,282", "855,578", "1,730,522", "1,703,258", ...(installed.published ? ["269,722", "853,018"] : [])];
  await expect(page.getByTestId("depths").locator("tbody tr")).toHaveText(sizes.map((size) => new RegExp(`frog.*${size}[\\d.]+ ms`)));
});

test("an evaluation can be cancelled, and its matrix opens the images", async ({ page, visitor }) => {
  needsCifar();
  await visitor.open("resnet");
  await visitor.set({ Network: "ResNet-20" });
  await visitor.disclose("Evaluate on the test set");
  await visitor.button("Evaluate").click();
  await expect(page.getByTestId("evaluation")).toContainText(/ResNet-20: \d+ of [3-9]\d\d right \(9\d\.\d\d%\)\. About/);
  await visitor.button("Cancel").click();
  await expect(visitor.button("Go on")).toBeVisible();
  const total = (await page.locator(".matrix button").allInnerTexts()).reduce((sum, count) => sum + Number(count), 0);
  await expect(page.getByTestId("evaluation")).toContainText(`of ${total.toLocaleString("en")} right`);

  const mistake = page.locator(".matrix button:enabled:not(.right)").first();
  const [, truth, guess] = /(\w+) taken for (\w+)/.exec(await mistake.getAttribute("aria-label"));
  await mistake.click();
  await page.getByTestId("cell").getByRole("button").first().click();
  await expect(page.getByTestId("answer")).toContainText(new RegExp(`It says ${guess} .* the label is ${truth}`));
});

test("a checkpoint loads, and a bad one leaves it in place", async ({ page, visitor }) => {
  await visitor.open("resnet", { has: noData });
  await page.evaluate(async () => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await new OffscreenCanvas(9, 9).getContext("2d").canvas.convertToBlob()], "image.png"));
    dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  });
  await expect(page.getByTestId("facts")).toContainText("164 layers");
  const file = "tests/fixtures/checkpoints/post-bottleneck.pth.zip";
  await page.getByLabel("Bring your own checkpoint").setInputFiles(file);
  await expect(page.getByTestId("facts")).toContainText("14 layers in pytorchcv's layout: post-activation bottleneck blocks, 8, 12, 16 channels");
  const before = await chances(page);
  await page.getByLabel("Bring your own checkpoint").setInputFiles({ name: "half.pth", mimeType: "", buffer: readFileSync(file).subarray(0, 5000) });
  await expect(page.getByRole("alert")).toContainText("half.pth was not loaded. This is not a checkpoint, or it is cut short");
  expect(await chances(page)).toBe(before);
});

test("the camera gives a photo, and is then switched off", async ({ page, visitor }) => {
  await visitor.open("resnet", { has: noData });
  await visitor.button("Use the camera").click();
  await visitor.button("Take the photo").click();
  await expect(page.getByTestId("answer")).toContainText("It says");
  expect(await page.locator("video").evaluate((video) => video.srcObject.active)).toBe(false);
});

test("with no data, a small ResNet learns the drawn shapes", async ({ page, visitor }) => {
  await visitor.open("resnet", { has: noData });
  await expect(page.getByTestId("data")).toContainText("built-in drawn shapes");
  await visitor.disclose("Settings");
  await visitor.set({ "First channels": "8", Epochs: 1, Augmentation: true });
  await visitor.button("Train").click();
  await expect(visitor.status).toContainText("Finished");
  expect(parseFloat(await page.getByTestId("results").locator("td b").innerText())).toBeGreaterThan(30);
  await expect(page.getByRole("img", { name: /^Gradient by layer/ }).locator(".line")).toHaveAttribute("d", /^M[\d. ]+(L[\d. ]+){6}$/);
});
