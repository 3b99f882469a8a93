import { existsSync, readFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { serve } from "../../bench/site.js";

export { expect };

const catalogue = "dist/data/catalogue.json";
export const installed = existsSync(catalogue) ? JSON.parse(readFileSync(catalogue, "utf8")) : {};

export const noData = (path) => !path.startsWith("data/");

export const LABS = ["questions", "activations", "cbr", "cbr/system", "convolution", "convolution/slide", "convolution/classify", "convolution/text", "resnet"];
export const PLACES = ["", ...LABS, "kept", "benchmark"];

/** The part of a link that makes its runs this short. */
export const steps = (count) => `training.length={"steps":${count}}`;

export const file = (name, content) => ({ name, mimeType: "", buffer: Buffer.from(content) });

/** The controls of one tab. */
export function controls(page) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const status = page.getByTestId("status").filter({ visible: true });
  const saved = async (name) => {
    const [download] = await Promise.all([page.waitForEvent("download"), button(name).first().click()]);
    return { name: download.suggestedFilename(), path: await download.path(), bytes: readFileSync(await download.path()) };
  };
  const disclose = (summary) => page.locator("summary").getByText(summary, { exact: true }).filter({ visible: true }).click();
  return {
    question: page.getByLabel("Your question").filter({ visible: true }),
    output: page.locator("output").filter({ visible: true }),
    status,
    button,
    disclose,
    saved,
    async discloseAll() {
      await page.locator("details").evaluateAll((all) => all.forEach((drawer) => (drawer.open = drawer.checkVisibility())));
      await page.evaluate(() => new Promise(requestAnimationFrame));
      await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    },
    /** Goes to a place within the site, and waits until it is showing. */
    async arrive(place, query) {
      await page.evaluate(async (hash) => {
        if (location.hash !== hash) await new Promise((resolve) => Object.assign(window, { onhashchange: resolve }).location.assign(hash));
      }, `#/${place}${query ? `?${query}` : ""}`);
      await expect(page.locator("main h1").filter({ visible: true })).toBeVisible();
    },
    chart: (title) => page.getByRole("img", { name: new RegExp(`^${title}:`) }),
    rows: (table) => page.getByTestId(table).filter({ visible: true }).locator("tbody tr"),
    step: async () => Number(/step ([\d,]+)/.exec(await status.innerText())?.[1].replace(",", "") ?? 0),
    async train(name = "Train") {
      await button(name).click();
      await expect(status).toContainText("Finished");
    },
    /** Every number of the run but its times. */
    async figures() {
      if (!(await button("Figures as CSV").isVisible())) await disclose("Take it away");
      const lines = String((await saved("Figures as CSV")).bytes).split("\n");
      return lines.filter((line) => !line.includes("seconds")).sort();
    },
    async set(settings) {
      for (const [label, value] of Object.entries(settings)) {
        const field = page.getByLabel(label, { exact: true }).filter({ visible: true });
        if (typeof value === "string") await field.selectOption({ label: value });
        else if (typeof value === "boolean") await field.setChecked(value);
        else await field.fill(String(value)).then(() => field.blur());
      }
    },
    async score() {
      await expect(page.locator("output[aria-busy=false] b")).toBeVisible();
      return parseFloat(await page.locator("output b").innerText());
    },
  };
}

/**
 * `visitor` opens the site and presses its controls. An uncaught error, a breach of the content security
 * policy, or a request to any origin but the site's and those in `visitor.allowed`, fails the test.
 */
export const test = base.extend({
  visitor: async ({ page, context }, use, info) => {
    const gpu = info.project.name === "software-webgpu";
    const [faults, allowed, sites] = [[], [], []];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
    context.on("request", (request) => allowed.includes(new URL(request.url()).origin) || faults.push(request.url()));
    await use({
      ...controls(page),
      device: gpu ? "WebGPU" : "CPU",
      allowed,
      faults,
      async open(lab, { has, folder, query = gpu ? "?device=webgpu" : "", host = "127.0.0.1" } = {}) {
        const site = await serve(has, folder);
        site.url = site.url.replace("127.0.0.1", host);
        sites.push(site);
        allowed.push(new URL(site.url).origin);
        await page.goto(`${site.url}${query}#/${lab}`);
        return site;
      },
      /** Runs `code` in each worker before its engine starts. */
      inWorkers: (code) => page.route("**/worker.js*", async (route) => route.fulfill({ contentType: "text/javascript", body: `${code};${await (await route.fetch()).text()}` })),
      worker: (name) => page.workers().findLast((worker) => worker.url().endsWith(`?${name}`)),
    });
    sites.forEach((site) => site.close());
    expect(faults).toEqual([]);
  },
});
