import { existsSync, readFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import { serve } from "../../bench/site.js";

export { expect };

const catalogue = "dist/data/catalogue.json";
export const installed = existsSync(catalogue) ? JSON.parse(readFileSync(catalogue, "utf8")) : {};

export const noData = (path) => !path.startsWith("data/");

/** `visitor` opens the site and presses its controls. An uncaught error, or a request to another host, fails the test. */
export const test = base.extend({
  visitor: async ({ page }, use, info) => {
    const gpu = info.project.name === "software-webgpu";
    const faults = [];
    let site;
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => new URL(request.url()).port === new URL(site.url).port || faults.push(request.url()));
    const button = (name) => page.getByRole("button", { name, exact: true });
    await use({
      device: gpu ? "WebGPU" : "CPU",
      question: page.getByLabel("Your question"),
      output: page.locator("output"),
      status: page.getByTestId("status").filter({ visible: true }),
      button,
      async open(lab, { has, query = gpu ? "?device=webgpu" : "", host = "127.0.0.1" } = {}) {
        site = await serve(has);
        await page.goto(`${site.url.replace("127.0.0.1", host)}${query}#/${lab}`);
        return site;
      },
      disclose: (summary) => page.getByText(summary, { exact: true }).filter({ visible: true }).click(),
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
    });
    site?.close();
    expect(faults).toEqual([]);
  },
});
