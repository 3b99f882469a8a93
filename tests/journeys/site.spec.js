// The site in unkind places.

import { serve } from "../../bench/site.js";
import { expect, installed, noData, test } from "./visitor.js";

test("a browser without scripts or WebAssembly is told what it lacks", async ({ browser }) => {
  const site = await serve();
  for (const javaScriptEnabled of [false, true]) {
    const page = await browser.newPage({ javaScriptEnabled });
    await page.addInitScript(() => delete window.WebAssembly);
    await page.goto(site.url);
    await expect(page.getByText("Lectern needs JavaScript and WebAssembly")).toBeVisible();
    await page.close();
  }
  site.close();
});

test("over plain http, every lab trains on the CPU and https is named as the reason", async ({ page, visitor }) => {
  await visitor.open("questions", { host: "class.test", query: "?device=webgpu" });
  await expect(page.getByTestId("device")).toContainText("Using CPU: WebGPU needs an https address");
  for (const lab of ["questions", "activations", "cbr", "convolution", "resnet"]) {
    await visitor.arrive(lab);
    await visitor.button("Step").click();
    await expect(visitor.status).toContainText("Paused at step 1 ");
  }
  await visitor.arrive("kept");
  await expect(page.getByTestId("offline")).toHaveText("Offline use needs an https address.");
});

test("a model that fails to download can be asked for again", async ({ page, visitor }) => {
  let online = false;
  await visitor.open("questions", { has: (path) => online || !path.startsWith("models/") });
  await visitor.question.fill("Why is the sky blue?");
  await expect(page.getByRole("alert")).toContainText("scorer.safetensors could not be loaded");
  online = true;
  await visitor.button("Try again").click();
  await expect(visitor.output).toContainText("taken as sincere");
});

test("training starts on the first shard, and resets while it waits for the next", async ({ visitor }) => {
  test.skip(!installed.quora, "Quora's questions are not installed");
  await visitor.open("questions", { has: (path) => !path.endsWith("training-1.csv") || new Promise(() => {}) });
  await visitor.button("Train").click();
  await expect(visitor.status).toContainText(/At step 1[0-2]\d of/);
  await visitor.button("Reset").click();
  await visitor.button("Step").click();
  await expect(visitor.status).toContainText("Paused at step 1 ");
});

test("buttons pressed faster than they finish leave no stale result, and labs keep their state", async ({ page, visitor }) => {
  await visitor.open("questions", { has: noData });
  for (let round = 0; round < 5; round++) {
    await visitor.button("Train").click();
    await visitor.button("Reset").click();
  }
  await visitor.button("Step").click();
  await page.getByRole("link", { name: "Activations" }).click();
  await expect(page).toHaveTitle("Activations · Lectern");
  await page.goBack();
  await expect(visitor.status).toHaveText("Paused at step 1 of 200 on CPU.");
});
