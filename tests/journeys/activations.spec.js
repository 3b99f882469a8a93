import { expect, noData, test } from "./visitor.js";

test("the point can be dragged, and β reshapes swish", async ({ page, visitor }) => {
  await visitor.open("activations");
  const row = (name) => page.getByTestId("point").getByRole("row", { name }).locator("td:nth-child(n+3)");
  await expect(row("swish")).toHaveText(["−0.269", "0.072"]);
  await expect(row("ReLU")).toHaveText(["0.000", "0.000"]);
  const { x, y, width } = await page.getByRole("img", { name: /^The function/ }).boundingBox();
  await page.mouse.move(x + width / 2, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.7, y + 20);
  await page.mouse.up();
  await expect(row("ReLU")).toHaveText(["2.000", "1.000"]);
  await visitor.set({ "Swish's β": 0, GELU: true });
  await expect(row("swish")).toHaveText(["1.000", "0.500"]);
  await expect(row("GELU")).toHaveText(["1.954", "1.085"]);
});

test("five seeds of the twins draw bands and get a verdict", async ({ page, visitor }) => {
  await visitor.open("activations", { has: noData });
  await visitor.disclose("Settings");
  await visitor.set({ Units: 16, "Vector size": 16, Epochs: 2 });
  await visitor.button("Repeat with 5 seeds").click();
  await expect(page.getByTestId("verdict")).toContainText(/Test F1: [\d.]+ against [\d.]+: (no clear difference|clearly higher)/);
  await expect(page.getByRole("img", { name: /^Dead units/ }).locator(".band[d^=M]")).toHaveCount(2);
  await expect(page.getByTestId("units").locator("i")).toHaveCount(32);
  await visitor.disclose("Activations and gradients");
  await expect(page.getByRole("img", { name: /^Gradient by time step/ }).locator(".line").first()).toHaveAttribute("d", /(L[\d. ]+){23}/);
});

test("the two-by-two shows what batch norm does to a layer's inputs", async ({ page, visitor }) => {
  await visitor.open("activations", { has: noData });
  await visitor.button("With and without batch norm").click();
  await visitor.button("Step").click();
  await visitor.disclose("What batch norm does");
  const after = page.getByRole("table").filter({ hasText: "deviation" }).locator("td:last-child");
  await expect(after).toHaveText([/± 0\.0\d/, /± 0\.0\d/, /0\.00 ± (1\.00|0\.99)/, /0\.00 ± (1\.00|0\.99)/]);
});
