// The CBR lab's tables, through the lectern command: medians over seeds that nothing was tuned on.
// Usage: node bench/cases.js LECTERN [FIRST-SEED COUNT]

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";

/** @typedef {{name: string, steps: number, seconds: number, metrics: Record<string, number>}} Run */

const [first = 1001, count = 10] = process.argv.slice(3).map(Number);
const SEEDS = Array.from({ length: count }, (_, index) => first + index);
const folder = mkdtempSync(`${tmpdir()}/lectern-`);

/** @type {(...words: string[]) => string} */
const train = (...words) => execFileSync(process.argv[2], ["train", ...words], { encoding: "utf8", maxBuffer: Infinity, stdio: "pipe" });

/** @type {(values: number[]) => number} */
function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return Number(((sorted[(values.length - 1) >> 1] + sorted[values.length >> 1]) / 2).toPrecision(4));
}

/** @type {(title: string, preset: string, figures: string[], change?: (spec: any) => void) => void} */
function table(title, preset, figures, change = () => {}) {
  const spec = JSON.parse(train("--print-spec", preset));
  change(spec);
  writeFileSync(`${folder}/spec.json`, JSON.stringify(spec));
  /** @type {Run[][]} */
  const seeds = SEEDS.map((seed) => JSON.parse(train("--json", "--seed", String(seed), `${folder}/spec.json`).trim().split("\n").at(-1) ?? "").runs);
  const rows = seeds[0].map(({ name }, index) => {
    const runs = seeds.map((runs) => runs[index]);
    const steps = runs.map((run) => run.steps);
    const medians = Object.fromEntries(figures.map((figure) => [figure, median(runs.map((run) => run.metrics[figure] ?? NaN))]));
    const reached = runs.filter((run) => run.metrics.reached).length;
    return [name, { steps: median(steps), most: Math.max(...steps), reached, seconds: median(runs.map((run) => run.seconds)), ...medians }];
  });
  console.log(title);
  console.table(Object.fromEntries(rows));
}

const RACE = ["forward_passes", "accuracy"];
try {
  table("Real signals", "cbr-rivals", RACE);
  table("Simulated signals", "cbr-rivals", RACE, (spec) => (spec.data = "simulated"));
  for (const step of [0.001, 0.01, 1, 3]) {
    table(`Real signals, from h = ${step}`, "cbr-race", RACE, (spec) => {
      spec.runs.pop();
      for (const run of spec.runs) run.training.step = step;
    });
  }
  table("The whole system", "cbr-system", ["critical_precision", "critical_recall", "mislabelled", "case_accuracy", "stream_accuracy"]);
  table("Pictures", "cbr-pictures", RACE);
} finally {
  rmSync(folder, { recursive: true });
}
