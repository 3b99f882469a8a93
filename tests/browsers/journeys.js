// The main journeys, steered from the page around an iframe.

const frame = document.querySelector("iframe");
const report = (line) => fetch(`report/${encodeURIComponent(line)}`);
const showing = (selector) => [...frame.contentDocument.querySelectorAll(selector)].filter((element) => element.getClientRects().length > 0);

async function find(selector, text = /^/) {
  for (let waited = 0; waited < 1200; waited++) {
    const found = showing(selector).find((element) => !element.disabled && text.test(element.ariaLabel ?? element.textContent));
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  throw new Error(`no ${selector} with ${text}. The page says: ${showing("[role=alert], [role=status]").map((element) => element.textContent)}`);
}

const press = async (name) => (await find("button", name)).click();

async function open(place) {
  for (const address of ["about:blank", `./#/${place}`]) await new Promise((onload) => Object.assign(frame, { onload, src: address }));
}

async function train(place, result) {
  await open(place);
  await press(/^Train$/);
  await find("[data-testid=status]", /^Finished/);
  await find("main", result);
}

const JOURNEYS = {
  async "a question gets its score"() {
    await open("");
    await find("output", /flagged as insincere/);
    Object.assign(await find("textarea"), { value: "Why is the sky blue?" }).dispatchEvent(new Event("input", { bubbles: true }));
    await find("output", /taken as sincere/);
  },
  "a model learns questions": () => train("questions?data=classroom", /Yours: Light GRU/),
  "twins race": () => train('activations?data=classroom&training.length={"steps":40}', /of 64 dead/),
  "cases race": () => train("cbr?only=0,1", /The fixed step took [\d.]+ times/),
  async "a run outlasts a reload"() {
    await open("cbr?only=0,1");
    await find("[data-testid=status]", /^Recorded earlier/);
  },
  "an autoencoder learns": () => train('convolution?training.length={"steps":200}', /mean activation is 0\.0[3-6]/),
  async "ResNet-164 classifies"() {
    await open("resnet");
    (await find("canvas", /^Test image 5: frog/)).click();
    await find("[data-testid=answer]", /It says frog/);
  },
};

try {
  for (const [name, journey] of Object.entries(JOURNEYS)) await journey().then(() => report(`✓ ${name}`));
  report(`All passed in ${navigator.userAgent}`);
} catch (error) {
  report(`Failed: ${error.message}`);
}
