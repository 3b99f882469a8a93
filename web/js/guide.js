// The guided tours, and the plain words under each control. Their texts are in messages/guide.json.

/** @typedef {{tours: Record<string, [selector: string, text: string][]>, controls: Record<string, string>}} Guide */

/** @type {Guide} */
const guide = await (await fetch(new URL("messages/guide.json", import.meta.url))).json();

/** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, properties: Partial<HTMLElementTagNameMap[K]>) => HTMLElementTagNameMap[K]} */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

let endTour = () => {};

/** @param {string} place */
export function tour(place) {
  endTour();
  const [stops, opener] = [guide.tours[place] ?? [], /** @type {HTMLElement | null} */ (document.activeElement)];
  const [text, counter] = [make("p", { ariaLive: "polite" }), make("small", {})];
  const next = make("button", { className: "main", onclick: () => go(at + 1) });
  const bar = make("aside", { className: "tour", ariaLabel: "Guided tour", onkeydown: (event) => event.key === "Escape" && endTour() });
  bar.append(text, counter, next, make("button", { textContent: "Close", onclick: () => endTour() }));
  let at = 0;
  const unmark = () => document.querySelector("[data-toured]")?.removeAttribute("data-toured");
  /** @param {number} stop */
  function go(stop) {
    unmark();
    if ((at = stop) === stops.length) return endTour();
    const target = [...document.querySelectorAll(`main ${stops[at][0]}`)].find((element) => element.getClientRects().length > 0);
    target?.setAttribute("data-toured", "");
    target?.scrollIntoView({ block: "center" });
    [text.textContent, counter.textContent, next.textContent] = [stops[at][1], `${at + 1} / ${stops.length}`, at + 1 < stops.length ? "Next" : "Done"];
  }
  endTour = () => {
    unmark();
    if (bar.contains(document.activeElement)) opener?.focus();
    bar.remove();
  };
  addEventListener("hashchange", () => endTour(), { once: true });
  document.body.append(bar);
  next.focus();
  go(0);
}

function annotate() {
  for (const control of document.querySelectorAll("main [data-control]:not(:has(.help))")) {
    const help = guide.controls[control.getAttribute("data-control") ?? ""];
    if (help) control.append(make("small", { className: "help", textContent: help }));
  }
}

const observer = new MutationObserver(annotate);

/** @param {boolean} wanted */
export function explain(wanted) {
  observer.disconnect();
  document.querySelectorAll(".help").forEach((help) => help.remove());
  if (!wanted) return;
  annotate();
  observer.observe(document.body, { childList: true, subtree: true });
}
