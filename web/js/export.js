// Files to take away: anything as a download, a chart as SVG or PNG, and a run's figures as CSV.

/** @type {(name: string, parts: BlobPart[]) => void} */
export function saveFile(name, parts) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob(parts)), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element} */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** A chart as one picture that needs no style sheet. */
function draw(/** @type {HTMLElement} */ chart) {
  const [left, top, width, height] = [90, 60, 840, 400];
  const all = (/** @type {string} */ selector) => /** @type {HTMLElement[]} */ ([...chart.querySelectorAll(selector)]);
  const { color: ink, backgroundColor: paper } = getComputedStyle(document.documentElement);
  /** @type {(source: Element | undefined, x: number, y: number, more?: object) => Element} */
  const text = (source, x, y, more) => svg("text", { x, y, fill: ink, "text-anchor": "middle", ...more }, source?.textContent ?? "");
  /** @type {(source: Element, d: string) => Element} */
  const path = (source, d) => {
    const style = getComputedStyle(source);
    const names = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "opacity"];
    return svg("path", { d, ...Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)])) });
  };
  const rule = (/** @type {string} */ d) => svg("path", { d, stroke: ink, opacity: 0.15 });
  const [across, down] = [(/** @type {number} */ share) => left + (share * width) / 100, (/** @type {number} */ share) => top + (share * height) / 100];

  const lines = all(".plot path").map((line) => path(line, (line.getAttribute("d") ?? "").replace(/([\d.]+) ([\d.]+)/g, (_, x, y) => `${across(+x)} ${down(+y)}`)));
  const xTicks = all(".x-tick").flatMap((tick) => {
    const x = across(parseFloat(tick.style.left));
    return [rule(`M${x} ${top}v${height}`), text(tick, x, top + height + 22)];
  });
  const yTicks = all(".y-tick").flatMap((tick) => {
    const y = down(100 - parseFloat(tick.style.bottom));
    return [rule(`M${left} ${y}h${width}`), text(tick, left - 8, y + 5, { "text-anchor": "end" })];
  });
  const legend = all(".legend li").flatMap((entry, index) => {
    const [x, y] = [left + (index % 3) * 285, top + height + 80 + Math.floor(index / 3) * 26];
    return [path(entry.querySelector("path") ?? entry, `M${x} ${y - 5}h36`), text(entry.querySelector("span") ?? entry, x + 46, y, { "text-anchor": "start" })];
  });
  const size = { width: left + width + 30, height: top + height + 75 + 26 * Math.ceil(legend.length / 6) };
  const labels = [
    text(all("figcaption b")[0], left, 35, { "text-anchor": "start", "font-size": 22, "font-weight": 600 }),
    text(all(".x-label")[0], across(50), top + height + 48),
    text(all(".y-label")[0], 0, 0, { transform: `translate(24 ${down(50)}) rotate(-90)` }),
  ];
  return svg("svg", { ...size, "font-family": "sans-serif", "font-size": 16 }, svg("rect", { ...size, fill: paper }), ...xTicks, ...yTicks, ...lines, ...labels, ...legend);
}

/** @type {(chart: HTMLElement, name: string, format: string) => Promise<void>} */
export async function saveChart(chart, name, format) {
  const picture = new Blob([new XMLSerializer().serializeToString(draw(chart))], { type: "image/svg+xml" });
  if (format === "svg") return saveFile(`${name}.svg`, [picture]);
  const image = Object.assign(new Image(), { src: URL.createObjectURL(picture) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((png) => png && saveFile(`${name}.png`, [png]));
}

/**
 * A row for each number that the runs reported.
 * @param {string} name
 * @param {{seed: number, runs: {name: string}[]}} experiment
 * @param {[number, Record<string, any>][]} events Each with the count of seeds before its own.
 */
export function saveMetrics(name, experiment, events) {
  // A spreadsheet would run a cell that starts like a formula.
  const cell = (/** @type {string} */ text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const rows = ["\ufeffseed,run,step,rows,figure,value\n"];
  for (const [repeat, event] of events) {
    const [[kind, { run, step, losses, metrics, measurement, outcome }]] = Object.entries(event);
    /** @type {(step: number, on: string, figures: Record<string, number>) => void} */
    const add = (step, on, figures) => {
      for (const [figure, value] of Object.entries(figures)) rows.push(`${experiment.seed + repeat},${cell(experiment.runs[run].name)},${step},${on},${cell(figure)},${Number(value.toPrecision(7))}\n`);
    };
    if (kind === "trained") losses.forEach((/** @type {number} */ loss, /** @type {number} */ index) => add(step - losses.length + index + 1, "batch", { loss }));
    if (kind === "measured") add(step, "sample", { error: measurement.error, step_size: measurement.size });
    if (kind === "validated") add(step, "validation", metrics);
    if (kind === "ended") add(outcome.steps, "final", { ...outcome.metrics, seconds: outcome.seconds });
  }
  saveFile(name, rows);
}
