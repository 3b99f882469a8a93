// People's own tables, at the size of Kaggle's train.csv.

import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { gzipSync } from "node:zlib";
import { megabytes, open, press, report, seconds, status } from "./tools.js";

/** @typedef {import("@playwright/test").Page} Page */

/** Different questions of about Kaggle's length: the classroom's, each with a few more of their words. */
function table(/** @type {number} */ rows) {
  const lines = readFileSync("static/data/classroom-questions.csv", "utf8").trim().split("\n").slice(1);
  const texts = lines.map((line) => line.slice(0, -2).replaceAll('"', ""));
  const words = [...new Set(texts.join(" ").toLowerCase().match(/[a-z]+/g))];
  /** @type {(row: number) => string} */
  const line = (row) => {
    const [at, turn] = [row % lines.length, Math.floor(row / lines.length)];
    return `${row.toString(16).padStart(20, "0")},"${texts[at].slice(0, 54)} ${words[turn]} ${words[(row * 31) % words.length]}?",${lines[at].at(-1)}\n`;
  };
  return `qid,question_text,target\n${Array.from({ length: rows }, (_, row) => line(row)).join("")}`;
}

/** @type {(name: string, content: string | Buffer, use: (path: string) => Promise<void>) => Promise<void>} */
async function withFile(name, content, use) {
  const folder = mkdtempSync(`${tmpdir()}/lectern-`);
  writeFileSync(`${folder}/${name}`, content);
  report(name, statSync(`${folder}/${name}`).size / 1e6, "MB");
  await use(`${folder}/${name}`).finally(() => rmSync(folder, { recursive: true }));
}

/** @type {(name: string, pack: (text: string) => string | Buffer) => (page: Page) => Promise<void>} */
const load = (name, pack) => (page) =>
  withFile(name, pack(table(1_306_122)), async (path) => {
    await open(page, "questions");
    await page.getByText("Use your own data").click();
    report("  loading", await seconds(() => page.getByLabel("Drop a table of texts").setInputFiles(path).then(() => press(page, "Use this data"))), "s");
    await page.getByText("The data is your own").waitFor();
    report("  then to the 100th step", await seconds(() => press(page, "Train").then(() => status(page).getByText(/step [\d,]{3,} of/).waitFor())), "s");
    console.log(`  ${await page.getByTestId("data").innerText()} ${await status(page).innerText()}`);
    report("  peak memory", megabytes(), "MB");
  });

export const kaggle = load("train.csv", (text) => text);
export const packed = load("train.csv.gz", gzipSync);

/** @param {Page} page */
export async function bulk(page) {
  const rows = 100_000;
  await withFile("questions.csv", table(rows), async (path) => {
    await open(page, "questions");
    await page.getByText("Score a whole table").click();
    const taken = await seconds(() => page.getByLabel("Drop a table of questions").setInputFiles(path).then(() => page.getByText("Download it with scores").waitFor()));
    report("  rows scored a second", rows / taken, "");
  });
}
