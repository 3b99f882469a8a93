// The site that scripts/dist makes, on a plain host: with a mirror of the text sets, and offline.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import sirv from "sirv";
import { release } from "../../bench/site.js";
import { expect, installed, steps, test } from "./visitor.js";

test.skip(!installed.cifar10 || !installed.acoustic || !installed.quora, "the public data is not installed");
let work, folder, mirror, origin;

test.beforeAll(async () => {
  const files = sirv("dist/data", { dev: true, setHeaders: (response) => response.setHeader("access-control-allow-origin", "*") });
  await once((mirror = createServer(files)).listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${mirror.address().port}`;
  work = mkdtempSync(`${tmpdir()}/lectern-`);
  folder = `${work}/site`;
  writeFileSync(`${work}/mirror.tsv`, readFileSync("src/bin/lectern/data/manifest.tsv", "utf8").replace(/^(\S+)(\t.*\t)https:\S+/gm, `$1$2${origin}/$1`));
  execFileSync("scripts/dist", ["--quick", "--manifest", `${work}/mirror.tsv`, folder], { stdio: "pipe" });
});

test.afterAll(() => {
  mirror.close().closeAllConnections();
  rmSync(work, { recursive: true });
});

const FIRST = { activations: "Quora", cbr: "pencil leads", convolution: "CIFAR-10", resnet: "CIFAR-10" };

async function stepEveryLab(page, visitor) {
  for (const [lab, data] of Object.entries(FIRST)) {
    await visitor.arrive(lab);
    await visitor.button("Step").click();
    await expect(visitor.status).toContainText("Paused at step 1 ");
    await expect(page.getByTestId("data").filter({ visible: true })).toContainText(data);
  }
  await visitor.button("Test image 5: frog").click();
  await expect(page.getByTestId("answer")).toContainText("That is right");
}

test("it holds no text set and no large file, fetches a set on a click, and then works offline", async ({ page, context, visitor }) => {
  expect(Object.keys(release(folder).files).filter((path) => /quora|news|reviews/.test(path))).toEqual([]);
  expect(Math.max(...readdirSync(folder, { recursive: true }).map((path) => statSync(`${folder}/${path}`).size))).toBeLessThan(25 * 2 ** 20);
  let online = true;
  const site = await visitor.open("questions", { folder, has: () => online || new Promise(() => {}) });
  await expect(page.getByTestId("data")).toContainText("Not installed on this site: Quora's data");
  visitor.allowed.push(origin);
  await page.getByRole("button", { name: /^Fetch it from 127/ }).click();
  await expect(page.getByTestId("data")).toHaveText("The data is real questions, labelled by Quora.");
  visitor.allowed.pop();

  await visitor.arrive("kept");
  await expect(page.getByTestId("offline")).toContainText(/Not prepared. The labs and their data take \d+\.\d MB/);
  await visitor.button("Prepare for offline").click();
  await expect(page.getByTestId("offline")).toContainText("Ready: all");
  await page.goto(`${site.url.replace("/class/", "/other/")}#/kept`);
  await expect(page.getByTestId("offline")).toContainText("Not prepared");
  await expect(page.getByText("Nothing is kept yet")).toBeVisible();

  // A network that never answers is worse than none.
  online = false;
  await page.goto(site.url);
  await expect(visitor.output).toContainText("flagged as insincere");
  await context.setOffline(true);
  await page.reload();
  await expect(page.getByTestId("offline-badge")).toHaveText("Ready for offline use.");
  await stepEveryLab(page, visitor);

  await page.evaluate(async () => {
    const cache = await caches.open(`lectern ${location.pathname}`);
    await cache.delete((await cache.keys()).findLast((request) => request.url.endsWith(".pack")));
  });
  await page.reload();
  await visitor.arrive("kept");
  await expect(page.getByTestId("offline")).toContainText("Not prepared");
});

test("a new release never mixes with the old, and waits for a reload", async ({ page, visitor }) => {
  const [host, old] = [`${work}/host`, release(folder)];
  cpSync(folder, host, { recursive: true });
  const light = Object.fromEntries(Object.entries(old.files).filter(([path]) => !/cifar10|resnet\d|webgpu/.test(path)));
  const publish = (id) => {
    const text = JSON.stringify({ ...old, files: light }).replaceAll(old.id, id);
    readdirSync(host).filter((name) => name.startsWith("app-")).forEach((name) => rmSync(`${host}/${name}`, { recursive: true }));
    cpSync(`${folder}/app-${old.id}`, `${host}/app-${id}`, { recursive: true });
    writeFileSync(`${host}/release.json`, text);
    writeFileSync(`${host}/app-${id}/release.js`, `export default ${text};`);
    writeFileSync(`${host}/index.html`, readFileSync(`${folder}/index.html`, "utf8").replaceAll(old.id, id));
  };
  const running = () => page.locator("script").getAttribute("src");
  publish("first");
  await visitor.open("kept", { folder: host });
  await visitor.button("Prepare for offline").click();
  await expect(page.getByTestId("offline")).toContainText("Ready: all");

  publish("second");
  await page.reload();
  await expect(page.getByTestId("offline")).toContainText("A new release is out");
  await visitor.arrive("cbr", `only=0&${steps(20)}`);
  await visitor.button("Step").click();
  await visitor.arrive("kept");
  await visitor.button("Prepare for offline").click();
  await expect(page.getByTestId("offline")).toContainText("starts when you next open or reload");
  await page.goBack();
  await visitor.train("Resume");
  expect(await running()).toBe("app-first/boot.js");
  await page.reload();
  expect(await running()).toBe("app-second/boot.js");
  await expect(visitor.status).toContainText("Recorded earlier");
});
