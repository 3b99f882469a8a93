// Screen readers, phones and other languages.

import Axe from "@axe-core/playwright";
import { PLACES, expect, noData, steps, test } from "./visitor.js";

/** What makes each lab's run short, so that its results are on the page too. */
const SHORT = {
  questions: steps(4),
  activations: steps(4),
  cbr: `only=0,1,2&${steps(30)}`,
  "cbr/system": `model.signal-cnn.stream.signals=2000&model.signal-cnn.stream.size=100&${steps(20)}`,
  convolution: steps(10),
  "convolution/classify": `only=2&${steps(4)}`,
  "convolution/text": `only=1,2&${steps(4)}`,
  resnet: `model.resnet.width=4&model.resnet.stride=4&${steps(2)}`,
};

/** Names and symbols that are the same in Russian. */
const NAMES = /Lectern|ReLU|swish|tanh|GELU|(Light )?GRU|LSTM|RNN|CNN|KNN|ResNet|TF-IDF|CIFAR|AG News|Quora|Adam|CPU|WebGPU|PyTorch|PNG|SVG|CSV|TSV|JSON( Lines)?|xlsx|English|akamaster|pytorchcv|ImageNet|KL|log|zip|lectern( train)?|\.\w+|\S+-train\S*|resnet\S+|«[^»]*»/g;

function textsOfPage() {
  const [texts, walker] = [[document.title], document.createTreeWalker(document.body)];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if ((node instanceof Element ? node : node.parentElement).closest("[translate=no], math, pre, [hidden]")) continue;
    if (node instanceof Element) texts.push(node.ariaLabel ?? "", node.getAttribute("placeholder") ?? "");
    else if (node instanceof Text && !node.parentElement.closest("textarea")) texts.push(node.data);
  }
  return texts;
}

test.describe("on a Russian phone", () => {
  test.use({ locale: "ru-RU", viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, reducedMotion: "reduce" });

  test("every page trains by touch, fits the screen, passes axe and holds no English", async ({ page, visitor }) => {
    await visitor.open("", { has: noData });
    await page.getByRole("link", { name: "Как она решает" }).tap();
    await expect(page.getByText("Почему такая оценка?")).toBeVisible();
    for (const place of PLACES) {
      await visitor.arrive(place, SHORT[place]);
      if (SHORT[place]) {
        await visitor.button("Обучить").tap();
        await expect(visitor.status).toContainText("Завершено за");
      }
      await visitor.discloseAll();
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), place).toBe(360);
      expect.soft((await page.evaluate(textsOfPage)).filter((text) => /[a-z]{2}/i.test(text.replace(NAMES, ""))), place).toEqual([]);
      const { violations } = await new Axe({ page }).setLegacyMode().options({ resultTypes: ["violations"] }).analyze();
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      expect.soft(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), place).toEqual([]);
    }
    await visitor.set({ Язык: "English" });
    await expect(page.getByRole("heading", { name: "Benchmark this device" })).toBeVisible();
    await page.reload();
    await expect(page.locator("html")).toHaveAttribute("lang", "en");
  });
});

test("numbers stay live under a browser's own translation", async ({ page, visitor }) => {
  await visitor.open("questions", { has: noData });
  await visitor.button("Step").click();
  await expect(visitor.status).toContainText("Paused at step 1 ");
  // As Chrome does it.
  await page.evaluate(() => {
    const [texts, walker] = [[], document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
      text.before(Object.assign(document.createElement("font"), { textContent: text.data }));
      text.remove();
    }
  });
  await visitor.button("Step").click();
  await expect(visitor.status).toHaveText("Paused at step 2 of 200 on CPU.");
  await visitor.question.fill("Why is the sky blue?");
  await expect(visitor.output).toHaveText(/^[\d.]+%\s*taken as sincere$/);
});

test("a slow device is offered a lighter run", async ({ page, visitor }) => {
  await visitor.open(`questions?${steps(90000)}`, { has: noData });
  await visitor.button("Train").click();
  await visitor.button("Run a lighter one").click();
  await expect(visitor.status).toContainText(/of (?!90,000)[\d,]+ on CPU/);
  await expect(page).not.toHaveURL(/90000/);
});
