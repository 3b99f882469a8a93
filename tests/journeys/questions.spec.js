import { readFileSync } from "node:fs";
import { expect, installed, noData, test } from "./visitor.js";

test("a question is explained word by word, down to one unit's equations", async ({ page, visitor }) => {
  await visitor.open("questions");
  await visitor.question.fill("Why are cat owners so stupid?");
  await visitor.disclose("Why this score?");
  const words = page.locator("button.word");
  await expect(words).toHaveCount(6);
  await expect(words.last()).toHaveAttribute("aria-pressed", "true");
  await expect(words.last()).toContainText(`${await visitor.score()}%`);
  await expect(page.getByRole("img", { name: "The update gate, by word and unit" })).toBeVisible();

  await words.nth(2).click();
  await visitor.set({ Unit: 7 });
  await expect(page.getByRole("heading", { name: "Unit 7 as it reads “cat”" })).toBeVisible();
  const numbers = (await page.locator(".formula").first().locator("mn").allTextContents()).map((text) => Number(text.replace("−", "-")));
  expect(numbers[2]).toBeCloseTo(1 / (1 + Math.exp(-numbers[0] - numbers[1])), 1);
});

test("the threshold drives the matrix and the verdict, and rows show only on request", async ({ page, visitor }) => {
  test.skip(!installed.quora, "Quora's questions are not installed");
  await visitor.open("questions");
  await visitor.question.fill("Why are cat owners so stupid and arrogant?");
  await visitor.disclose("Where to draw the line");
  const counts = async () => (await page.getByTestId("confusion").locator("b").allInnerTexts()).map((text) => Number(text.replace(",", "")));
  await expect(page.getByTestId("confusion")).toBeVisible();
  const [caught, missed, alarms, passed] = await counts();
  expect([caught + missed, alarms + passed]).toEqual([335, 5108 - 335]);
  await visitor.set({ Threshold: 0.99 });
  await expect(visitor.output).toContainText("taken as sincere");
  expect((await counts())[0]).toBeLessThan(caught);
  await visitor.button("Use the model's own").click();
  await expect(visitor.output).toContainText("flagged as insincere");

  const rows = readFileSync("dist/data/shards/quora/validation.csv", "utf8").replaceAll('""', '"');
  await expect(page.getByTestId("mistakes")).toHaveCount(0);
  await page.getByRole("button", { name: "may be hateful" }).click();
  await expect(page.getByTestId("mistakes").locator("li")).toHaveCount(8);
  for (const text of await page.getByTestId("mistakes").locator("li").allTextContents()) expect(rows).toContain(text);
});

test("the shipped model flags no group in the fairness probe", async ({ page, visitor }) => {
  await visitor.open("questions");
  await visitor.disclose("Is it fair to groups of people?");
  for (const [Groups, name] of [["Nationality", "Indians"], ["Gender", "women"], ["Orientation", "lesbians"], ["Religion", "Muslims"]]) {
    await visitor.set({ Groups });
    const list = page.locator("[data-testid=groups][aria-busy=false]");
    await expect(list).toContainText(new RegExp(`${name}[\\d.]+%`));
    expect(await list.innerText()).not.toContain("flagged");
  }
});

test("a paused run's best model can score, and goes with a reset", async ({ page, visitor }) => {
  await visitor.open("questions", { has: noData });
  await visitor.question.fill("Why do cyclists always think they own the road?");
  const shipped = await visitor.score();
  await visitor.disclose("Settings");
  await visitor.set({ Epochs: 1 });
  await visitor.button("Step").click();
  await page.getByLabel("Yours so far: Light GRU, swish (step 1)").check();
  await expect.poll(visitor.score).not.toBe(shipped);
  await visitor.button("Reset").click();
  await expect.poll(visitor.score).toBe(shipped);
});

test("one click races the paper's six and the baseline", async ({ page, visitor }) => {
  await visitor.open("questions", { has: noData });
  await visitor.button("Race the paper's six").click();
  await expect(visitor.status).toContainText("Finished");
  await expect(page.getByRole("img", { name: /^Validation F1/ }).locator(".line")).toHaveCount(7);
  const rows = page.getByTestId("results").locator("tbody tr");
  await expect(rows).toHaveText([/GRU, tanh.*paper 0.651/, /LSTM/, /batch norm.*paper 0.525/, /GRU/, /LSTM/, /paper 0.656/, /TF-IDF/]);
  await expect(page.getByText("which are not Quora's")).toBeVisible();
  await expect(page.getByRole("radio")).toHaveCount(7);
});

test("settings reach the run, and a run that diverges keeps the good model and offers a remedy", async ({ page, visitor }) => {
  await visitor.open("questions", { has: noData });
  await visitor.question.fill("Why do cyclists always think they own the road?");
  await visitor.disclose("Settings");
  await visitor.set({ Units: 9999 });
  await expect(page.getByRole("alert")).toHaveText("Takes 1 to 256.");
  await visitor.set({ Cell: "Plain RNN", Activation: "ReLU", Units: 24, Layers: 2, Bidirectional: true, "Word vectors": "Pretrained", Epochs: 5 });
  await visitor.button("Train").click();
  await expect(page.getByLabel("Yours: Plain RNN, ReLU")).toBeChecked();
  await expect(visitor.status).toContainText("Finished");
  const good = await visitor.score();

  await visitor.set({ Optimiser: "Plain descent", "Step size": 100, "Gradient clip (0 is off)": 0 });
  await visitor.button("Train").click();
  await expect(page.getByRole("alert")).toContainText(/Plain RNN, ReLU diverged after \d+ steps/);
  expect(await page.locator("main").innerHTML()).not.toMatch(/NaN|\binf\b/);
  expect(await visitor.score()).toBe(good);
  await visitor.button("Retry with a smaller, clipped step").click();
  await expect(visitor.status).toContainText("Finished");
});
