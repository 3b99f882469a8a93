// Nothing is lost, and lectures are prepared at home.

import { gzipSync } from "node:zlib";
import { controls, expect, file, noData, steps, test } from "./visitor.js";

const LONG = `questions?model.recurrent.width=16&${steps(400)}`;

/** Trains a little and pauses, and gives the step once its checkpoint is in storage. */
async function pauseEarly(page, tab) {
  await tab.button("Step").click();
  await expect(tab.status).toContainText("Paused");
  const before = await page.evaluate(async () => (await globalThis.host.entries())[0]?.saved);
  await page.keyboard.type("rr");
  await expect(tab.status).toContainText("Paused");
  await expect.poll(() => page.evaluate(async () => (await globalThis.host.entries())[0]?.saved)).not.toBe(before);
  return tab.step();
}

test("a closed tab reopens paused, and goes on as if it had never stopped", async ({ page, context, visitor }) => {
  const site = await visitor.open(LONG, { has: noData });
  await visitor.train();
  const unbroken = await visitor.figures();
  await page.reload();
  await expect(visitor.status).toContainText("Recorded earlier");
  await visitor.button("Reset").click();
  const step = await pauseEarly(page, visitor);
  await page.close();

  const again = await context.newPage();
  const tab = controls(again);
  await again.goto(`${site.url}#/questions`);
  await expect(tab.status).toContainText(`Paused at step ${step} of 400`);
  await tab.train("Resume");
  expect(await tab.figures()).toEqual(unbroken);
});

test("two tabs keep their own runs, and each can be seen and deleted", async ({ page, context, visitor }) => {
  const site = await visitor.open(LONG, { has: noData });
  const other = await context.newPage();
  await other.goto(`${site.url}#/${LONG}&seed=2`);
  const places = [await pauseEarly(page, visitor), await pauseEarly(other, controls(other))];
  for (const [index, tab] of [page, other].entries()) {
    await tab.reload();
    await expect(controls(tab).status).toContainText(`Paused at step ${places[index]} of`);
    expect(tab.url().includes("seed=2")).toBe(index === 1);
  }
  await visitor.arrive("kept");
  await expect(visitor.rows("kept")).toHaveText([/seed=2.*paused/, /paused/]);
  await visitor.button("Delete").first().click();
  await expect(visitor.rows("kept")).toHaveCount(1);
});

for (const [state, fault] of Object.entries({
  blocked: () => (IDBFactory.prototype.open = () => { throw new DOMException("denied", "SecurityError"); }),
  full: () => (IDBObjectStore.prototype.put = () => { throw new DOMException("full", "QuotaExceededError"); }),
})) {
  test(`${state} storage gets a message, and the run can be downloaded`, async ({ page, visitor }) => {
    await page.addInitScript(fault);
    await visitor.open(`cbr?only=0&${steps(20)}`, { has: noData });
    await visitor.train();
    await expect(page.getByRole("alert")).toContainText("storage is full or blocked");
    const { bytes } = await visitor.saved("Download the run");
    await page.reload();
    await visitor.arrive("kept");
    await page.getByLabel("Drop a lecture").setInputFiles(file("run.lectern", bytes));
    await expect(visitor.status).toContainText("Recorded earlier");
  });
}

test("a lecture from home opens in the hall as recorded, with its model, and runs live", async ({ page, browser, visitor }) => {
  const site = await visitor.open(`cbr?only=1&${steps(30)}`, { has: noData });
  await visitor.train();
  await visitor.arrive("questions", steps(20));
  await visitor.question.fill("Why do cyclists always think they own the road?");
  await visitor.train();
  await expect(page.getByLabel("Yours: Light GRU")).toBeChecked();
  const score = await visitor.score();
  await visitor.arrive("kept");
  for (const name of ["Cases", "Questions"]) await visitor.rows("kept").filter({ hasText: name }).getByText("Add to a lecture").click();
  const { bytes } = await visitor.saved("Save the lecture");

  const hall = await browser.newPage();
  const tab = controls(hall);
  await hall.goto(`${site.url}#/kept`);
  await hall.getByLabel("Drop a lecture").setInputFiles(file("cut.lectern", bytes.subarray(0, 999)));
  await expect(hall.getByRole("alert")).toContainText("cut short or damaged");
  await hall.getByLabel("Drop a lecture").setInputFiles(file("huge.lectern", gzipSync(Buffer.alloc(310e6, " "), { level: 1 })));
  await expect(hall.getByRole("alert")).toContainText("up to 300 MB");
  await hall.getByLabel("Drop a lecture").setInputFiles(file("monday.lectern", bytes));
  await expect(tab.status).toContainText("Recorded earlier");
  await expect(hall.getByTestId("case")).toContainText("After step");
  await hall.keyboard.press("n");
  await expect(tab.button("Lecture: run 2 of 2")).toBeVisible();
  await tab.question.fill("Why do cyclists always think they own the road?");
  await expect.poll(tab.score).toBe(score);
  await tab.train("Run live");
  await hall.close();
});

test("a lecture of format 1 still opens", async ({ page, visitor }) => {
  await visitor.open("kept", { has: noData });
  await page.getByLabel("Drop a lecture").setInputFiles("tests/fixtures/format-1.lectern");
  await expect(visitor.status).toContainText("Recorded earlier");
  await expect(page.getByTestId("case")).toContainText("After step 30");
  await visitor.button("Next run").click();
  await expect(visitor.status).toContainText(/Paused at step \d+ of 60/);
  await visitor.train("Resume");
});
