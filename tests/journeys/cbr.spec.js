import { expect, installed, noData, steps, test } from "./visitor.js";

const numbers = (texts) => texts.map((text) => Number(text.replace("−", "-")));

test("cases race a fixed step, and a click opens a case whose formula adds up", async ({ page, visitor }) => {
  test.skip(!installed.acoustic, "the acoustic signals are not installed");
  await visitor.open("cbr");
  await visitor.set({ "Best fixed step": false, Adam: true });
  await visitor.train();
  await expect(visitor.rows("results")).toHaveText([/^Fixed step/, /^Cases/, /^No case memory/, /^Adam/]);
  await expect(page.getByText(/The fixed step took [\d.]+ times the iterations/)).toBeVisible();

  const { width } = await visitor.chart("Error").boundingBox();
  await visitor.chart("Error").click({ position: { x: width * 0.1, y: 50 } });
  const card = page.getByTestId("case");
  await expect(card.getByRole("heading")).toHaveText(/After step [5-9]0$/);
  await expect(card).toContainText(/It is stored as case \d+/);
  const cells = numbers(await visitor.rows("similar").locator("td").allInnerTexts());
  const mean = cells.reduce((sum, cell, index) => sum + (index % 2 ? cell * cells[index - 1] : 0), 0) / (cells.length / 2);
  expect(numbers(await card.locator(".formula mn").allTextContents()).at(-1)).toBeCloseTo(mean, 1);

  await visitor.button("Slow motion").click();
  await expect(card.locator("[aria-current]")).toContainText("Retrieve");
  await expect(card.locator("[aria-current]")).toContainText("Reuse");
  await visitor.button("Keep these cases for the next run").click();
  await expect(page.getByTestId("kept-cases")).toContainText(/starts from \d+ kept cases. That is an extra/);
  await visitor.disclose("Look at the signals");
  await expect(visitor.chart("Spectrum").locator(".line")).toHaveAttribute("d", /(L[\d. ]+){100}/);
});

test("a target that cannot be reached ends at the cap, with a message", async ({ page, visitor }) => {
  await visitor.open(`cbr?only=1&training.step=3&training.target=1e-9&${steps(60)}`, { has: noData });
  await expect(page.getByTestId("data")).toContainText("simulated");
  await visitor.train();
  await expect(page.getByText("Cases stopped at the cap of 60 steps")).toBeVisible();
});

test("the whole system gathers, finds mislabelled examples, and takes over", async ({ page, visitor }) => {
  await visitor.open("cbr/system?model.signal-cnn.stream.signals=6000", { has: noData });
  await visitor.train();
  await expect(page.getByTestId("gauges")).toContainText(/Size1,000Variety\d+(\.\d)?%Balance100/);
  const [precision, chance] = (await page.getByTestId("critical").locator("b").allInnerTexts()).map(parseFloat);
  expect(precision).toBeGreaterThan(3 * chance);
  await expect(visitor.rows("shifts")).toHaveText([/^Before/, /^After/]);
  await expect(page.getByText("The CNN has taken over.")).toBeVisible();
});

test("another lab can be steered by cases", async ({ visitor }) => {
  await visitor.open(`questions?${steps(40)}`, { has: noData });
  await visitor.disclose("Settings");
  await visitor.set({ Schedule: "Steered by cases" });
  await visitor.train();
  const sizes = (await visitor.figures()).filter((line) => line.includes('sample,"step_size"')).map((line) => line.split(",").at(-1));
  expect(new Set(sizes).size).toBeGreaterThan(1);
});
