// The presets, from the click to the result.

import { megabytes, open, press, quantile, report, seconds, train, watchThread } from "./tools.js";

/** @typedef {import("@playwright/test").Page} Page */

const SEEDS = [11, 12, 13, 14, 15];

/** @type {(page: Page) => Promise<void>} */
async function printResults(page) {
  for (const text of await page.locator("[data-testid=results] tr, .finding").allInnerTexts()) console.log(`  ${text.replace(/\s+/g, " ")}`);
}

/** @type {(link: string) => (page: Page) => Promise<void>} */
const once = (link) => async (page) => {
  await open(page, link);
  await page.getByRole("button", { name: "Train", exact: true }).click({ trial: true });
  const longestBlock = await watchThread(page);
  report(link, await train(page), "s");
  report("  peak memory", megabytes(), "MB");
  report("  longest block of the page's thread", await longestBlock(), "ms");
  await printResults(page);
};

export const six = once("questions?preset=questions-six");
export const race = once("cbr");
export const stream = once("cbr/system?model.signal-cnn.stream.signals=230000");
export const autoencoder = once("convolution");
export const pooled = once("convolution/classify");
export const news = once("convolution/text");
export const reviews = once("convolution/text?preset=text-cnn-reviews");

/** @type {(page: Page, link: string, figure: string, read: () => Promise<number>) => Promise<void>} */
async function overSeeds(page, link, figure, read) {
  const [times, values] = /** @type {number[][]} */ ([[], []]);
  for (const seed of SEEDS) {
    await open(page, `${link}seed=${seed}`);
    times.push(await train(page));
    values.push(await read());
  }
  report(`${link} median ${figure} (${values.join(" ")})`, quantile(values), "");
  report("  median time", quantile(times), "s");
}

/** @type {(page: Page, row: number, column: number) => Promise<number>} */
const cell = (page, row, column) => page.getByTestId("results").locator("tbody tr").nth(row).locator("td").nth(column).innerText().then(parseFloat);

/** @param {Page} page */
export async function training(page) {
  for (const preset of ["questions", "questions-pretrained"]) await overSeeds(page, `questions?preset=${preset}&`, "test F1", () => cell(page, 0, 0));
  report("peak memory", megabytes(), "MB");
}

/** @param {Page} page */
export async function dying(page) {
  await open(page, "activations");
  report("dying-relu", await train(page), "s");
  await train(page, "Repeat with 5 seeds");
  console.log(await page.getByTestId("verdict").innerText());
}

/** @param {Page} page */
export async function resnets(page) {
  await overSeeds(page, "resnet?", "test accuracy", () => cell(page, 0, 1));
  await overSeeds(page, "resnet?preset=plain-vs-residual&", "gap in training error", async () => (await cell(page, 2, 0)) - (await cell(page, 3, 0)));
  report("peak memory", megabytes(), "MB");
}

/** @param {Page} page */
export async function evaluate(page) {
  await open(page, "resnet");
  await page.getByText("Evaluate on the test set").click();
  await press(page, "Evaluate");
  report("evaluating ResNet-164", await seconds(async () => console.log(await page.getByText("of 10,000 right").innerText())), "s");
  report("  peak memory", megabytes(), "MB");
}
