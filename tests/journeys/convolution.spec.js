import { expect, file, noData, steps, test } from "./visitor.js";

test("sparsity pulls the units to ρ, and the filters go on to the next step", async ({ page, visitor }) => {
  await visitor.open(`convolution?${steps(200)}`, { has: noData });
  const mean = async () => Number(/0\.\d+/.exec(await page.locator(".finding").innerText())[0]);
  await visitor.train();
  expect(Math.abs((await mean()) - 0.05)).toBeLessThan(0.02);
  await expect(page.getByRole("img", { name: "Patches above their reconstructions" })).toBeVisible();
  await visitor.set({ Sparsity: false });
  await visitor.train();
  expect(await mean()).toBeGreaterThan(0.15);
  await expect(page.getByText("The run before, with sparsity")).toBeVisible();

  await page.getByRole("link", { name: "Slide and pool" }).click();
  await visitor.button("Learnt filter 3").click();
  await expect(page.getByTestId("sum")).toContainText("and 165 more terms");
});

test("a flat photo gives sound numbers", async ({ page, visitor }) => {
  await visitor.open(`convolution?${steps(30)}`, { has: noData });
  await visitor.disclose("Use your own data");
  await page.getByLabel("Drop a photo to learn from").setInputFiles(file("wall.png", await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 200 } })));
  await expect(page.getByTestId("data")).toContainText("your own photo");
  await visitor.train();
  expect(await page.locator("main").innerHTML()).not.toMatch(/NaN|\binf\b/);
});

test("a typed filter slides, is pooled and sends its error back", async ({ page, visitor }) => {
  await visitor.open("convolution/slide", { has: noData });
  const [filter, sum] = [page.getByLabel("Or type a filter"), page.getByTestId("sum")];
  await filter.fill("1 2\n3 4");
  await expect(sum.locator(".terms .formula")).toHaveCount(4);
  const values = (await sum.locator("mn").allTextContents()).map(Number);
  expect(values[8]).toBeCloseTo(values[1] + 2 * values[3] + 3 * values[5] + 4 * values[7], 1);

  const { x, y, width } = await page.getByRole("img", { name: "The picture" }).boundingBox();
  await page.mouse.move(x + width / 2, y + 40);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + (3 * width) / 32, y + 40);
  await page.mouse.up();
  await expect(page.getByLabel("Shift right")).toHaveValue("3");

  await visitor.disclose("The way back");
  await visitor.set({ Pooling: "Mean", Stride: 2 });
  await expect(page.getByText("Mean pooling spreads it evenly")).toBeVisible();
  await expect(page.getByTestId("agreement")).toContainText(/gradient is (0|[\d.]+e−\d+)\.$/);
  await visitor.disclose("Count the weights");
  await expect(visitor.rows("counts")).toHaveText(["Dense1,000,00050", "Convolutional10,000414,050"]);

  await filter.fill(`${"1 ".repeat(33)}\n`.repeat(33));
  await expect(page.getByRole("alert")).toContainText("A filter of 33 × 33 does not fit a picture of 32 × 32");
});

test("pooled features beat raw pixels on the drawn shapes", async ({ page, visitor }) => {
  const small = "0.model.softmax.learnt.autoencoder.units=12&0.model.softmax.learnt.autoencoder.patch=4";
  await visitor.open(`convolution/classify?only=0,2&${small}&${steps(300)}`, { has: noData });
  await visitor.train();
  const [learnt, pixels] = (await page.getByTestId("results").locator("td:nth-child(2)").allInnerTexts()).map(parseFloat);
  expect(learnt).toBeGreaterThan(pixels);
});

test("a text CNN races neighbours, then reads a headline, even one shorter than its filters", async ({ page, visitor }) => {
  await visitor.open("convolution/text?only=1,2,3", { has: noData });
  await visitor.train();
  await expect(visitor.rows("results")).toHaveText([/^Text CNN, pretrained/, /^KNN.*87\.3%$/, /^KNN, optimised.*88\.9%$/]);
  await expect(page.locator(".finding")).toContainText(/beats|KNN wins/);
  await page.getByLabel("Your headline").fill("Why do cyclists always think they own the whole road?");
  await expect(page.getByTestId("phrases")).toContainText("always");
  await page.getByLabel("Your headline").fill("why");
  await expect(page.getByTestId("phrases").getByRole("button").first()).toHaveText(/^why \+/);
  const chances = (await page.getByTestId("headline-classes").locator("b").allInnerTexts()).map(parseFloat);
  expect(Math.abs(chances[0] + chances[1] - 100)).toBeLessThan(1.1);
});
