// People's own data. The readers themselves are tested in tests/engine.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, file, noData, steps, test } from "./visitor.js";

const REVIEWS = ["отличный чудесный фильм", "скучный плохой фильм", "обычный средний фильм"];

test("a Russian table from a spreadsheet is previewed, trains, and outlasts a reload", async ({ page, visitor }) => {
  const rows = Array.from({ length: 150 }, (_, row) => `${row};${REVIEWS[row % 3]} номер ${row};${["Да", "нет ", "так себе"][row % 3]};гость`);
  const table = ["Отзывы за май", "", "№;отзыв;оценка;автор", ...rows, "150;без оценки;;гость", rows[0]].join("\r\n");
  await visitor.open(`convolution/text?only=0&${steps(20)}`, { has: noData });
  await visitor.disclose("Use your own data");
  await page.getByLabel("Drop a table of texts").setInputFiles(file("отзывы.csv", Buffer.from(`\ufeff${table}`, "utf16le")));
  const preview = page.getByTestId("preview");
  await expect(preview.locator(".bars li")).toHaveText([/50$/, /50$/, /50$/]);
  await expect(preview).toContainText("1 skipped for: no label (first at line 154)");
  await expect(preview).toContainText("1 skipped for: the same as an earlier one");
  await visitor.set({ "Column of labels": "автор" });
  await expect(page.getByRole("alert")).toContainText("There is only one class, “гость”");
  await visitor.set({ "Column of labels": "оценка" });
  await visitor.button("Use this data").click();
  await expect(page).toHaveURL(/data=own/);
  await expect.poll(() => page.evaluate(async () => (await globalThis.host.entries()).length)).toBe(1);

  await page.reload();
  await visitor.train();
  await expect(visitor.rows("results")).toContainText("100.0%");
  await page.getByLabel("Your headline").fill("скучный плохой фильм");
  await expect(page.getByTestId("headline-classes").locator("li:has(.strong)")).toContainText("нет");
});

test("a table is scored in bulk, and no cell of the result is a formula", async ({ page, visitor }) => {
  await visitor.open("questions", { has: noData });
  await visitor.disclose("Score a whole table");
  const drop = page.getByLabel("Drop a table of questions");
  await drop.setInputFiles(file("empty.csv", ""));
  await expect(page.getByRole("alert")).toContainText("it is empty");
  await drop.setInputFiles(file("asked.csv", "who,question\n=1+1,Why is the sky blue?\nBo,Why are cat owners so stupid and arrogant?\n"));
  const { name, bytes } = await visitor.saved("Download it with scores");
  expect(name).toBe("asked-scored.csv");
  expect(String(bytes)).toMatch(/who,question,score.*\n'=1\+1,Why is the sky blue\?,0\.0.*\nBo,.*,0\.[89]/);
});

test("pictures in a folder, or in its archive, train a CNN and a new head on ResNet", async ({ page, visitor }, info) => {
  await visitor.open(`convolution/classify?preset=own-pictures&${steps(30)}`, { has: noData });
  const folder = info.outputPath("pets");
  for (const [name, hue] of [["reds", 0], ["blues", 220]]) {
    mkdirSync(`${folder}/${name}`, { recursive: true });
    const draw = (hue) =>
      Array.from({ length: 20 }, (_, number) => {
        const pen = Object.assign(document.createElement("canvas"), { width: 48, height: 40 }).getContext("2d");
        pen.fillStyle = `hsl(${hue + number} 80% 50%)`;
        pen.fillRect(number, 4, 28, 30);
        return pen.canvas.toDataURL().split(",")[1];
      });
    (await page.evaluate(draw, hue)).forEach((png, number) => writeFileSync(`${folder}/${name}/${number}.png`, png, "base64"));
  }
  writeFileSync(`${folder}/reds/notes.txt`, "not a picture");
  execFileSync("tar", ["-czf", `${folder}.tar.gz`, "-C", folder, "."]);
  await visitor.disclose("Use your own data");
  for (const [label, given] of [["Choose a folder", folder], ["Drop pictures", file("pets.tar.gz", readFileSync(`${folder}.tar.gz`))]]) {
    await page.getByLabel(label).setInputFiles(given);
    await expect(page.getByTestId("preview").locator(".bars li")).toHaveText(["blues20", "reds20"]);
    await visitor.button("Use this data").click();
  }
  await expect(page.getByTestId("data")).toContainText("your own");
  await visitor.train();
  await expect(visitor.rows("results")).toHaveText([/^Small CNN100/, /^ResNet's features/]);
});

test("a table of signals, with decimal commas, runs the race", async ({ page, visitor }) => {
  const signal = (row) => Array.from({ length: 256 }, (_, at) => (Math.sin(at * (row % 2 ? 0.2 : 0.5) + row) + 0.1 * Math.sin(at * at + row)).toFixed(3).replace(".", ","));
  const table = Array.from({ length: 40 }, (_, row) => [row % 2 ? "hum" : "whine", ...signal(row)].join(";")).join("\n");
  await visitor.open("cbr?only=0,1", { has: noData });
  await visitor.disclose("Use your own data");
  await page.getByLabel("Drop a table of signals").setInputFiles(file("pumps.csv", table));
  await expect(page.getByTestId("preview").locator(".bars li")).toHaveText(["hum20", "whine20"]);
  await visitor.button("Use this data").click();
  await expect(page.getByTestId("data")).toContainText("your own");
  await visitor.train();
  await expect(visitor.rows("results")).toHaveText([/100\.0%$/, /100\.0%$/]);
});
