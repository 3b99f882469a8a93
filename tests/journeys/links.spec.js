// A link is an experiment.

import { controls, expect, noData, steps, test } from "./visitor.js";

test("a link repeats a run exactly, and back and forward follow the settings", async ({ page, browser, visitor }) => {
  await visitor.open(`questions?${steps(12)}`, { has: noData });
  await visitor.disclose("Settings");
  await expect(page.getByLabel("Or steps")).toHaveValue("12");
  await visitor.set({ Units: 24, Seed: 77 });
  await expect(page).toHaveURL(/seed=77.*width=24/);
  await visitor.train();

  const other = await browser.newPage();
  await other.goto(page.url());
  await controls(other).train();
  expect(await controls(other).figures()).toEqual(await visitor.figures());
  await other.close();

  await visitor.set({ Units: 40 });
  await expect(page).toHaveURL(/width=40/);
  await page.goBack();
  await expect(page.getByLabel("Units")).toHaveValue("24");
  await page.goForward();
  await expect(page.getByLabel("Units")).toHaveValue("40");
});

test("a broken or hostile link gets a message, and starts no work", async ({ page, visitor }) => {
  const site = await visitor.open("questions");
  const links = {
    "model.recurrent.width=4000000000": "must be from 1 to 256",
    "training.step=NaN": "A setting is not valid",
    "preset=<img src=x onerror=alert(1)>": "There is no preset “<img src=x onerror=alert(1)>”",
    "training.colour=red": "There is no setting “training.colour”",
    "preset=cbr-race": "It is for another lab",
    "model.recurrent.width=256&model.recurrent.layers=3&model.recurrent.bidirectional=true&training.batch=256": "This could need",
  };
  for (const [query, message] of Object.entries(links)) {
    await visitor.arrive(`questions?${query}`);
    await expect(page.getByRole("alert")).toContainText(message);
    await expect(visitor.status).toHaveText("Ready.");
  }
  expect(site.requests).not.toContain("cpu_bg.wasm");
  await visitor.button("Step").click();
  await expect(visitor.status).toContainText("Paused at step 1 ");
});

test("the QR code never holds a loopback address, and typed text is in the link only on request", async ({ page, visitor }) => {
  await visitor.open("questions");
  await visitor.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("it gets no QR code");

  await visitor.open("questions?seed=5", { host: "class.test" });
  await visitor.question.fill("Is <b>this</b> & that private?");
  await visitor.button("Share").click();
  await expect(page.getByRole("img", { name: "QR code" })).toBeVisible();
  const link = page.getByLabel("Link", { exact: true });
  await expect(link).toHaveValue(/^http:\/\/class\.test:\d+\/class\/#\/questions\?seed=5$/);
  await visitor.set({ "Add the question that I typed": true });
  await expect(link).toHaveValue(/text=/);
  const shared = await link.inputValue();
  await page.goto("about:blank");
  await page.goto(shared);
  await expect(visitor.question).toHaveValue("Is <b>this</b> & that private?");
});

test("the embed code fits an iframe, with the chosen controls hidden", async ({ page, visitor }) => {
  const site = await visitor.open("cbr");
  await visitor.button("Share").click();
  await visitor.set({ "Hide the presets": true });
  const code = await page.getByLabel("To embed it").inputValue();
  await page.route("**/slides", (route) => route.fulfill({ contentType: "text/html", body: code }));
  await page.goto(`${site.url}slides`);
  const frame = page.frameLocator("iframe");
  await frame.getByRole("button", { name: "Step", exact: true }).click();
  await expect(frame.getByTestId("status")).toContainText("Paused at step 1 ");
  await expect(frame.getByRole("navigation")).toBeHidden();
  await expect(frame.getByText("On pictures")).toBeHidden();
  await expect(frame.getByText("Starting step")).toBeVisible();
});
