// Shows the page in another language. English is the source, in the page and in the engine's messages
// alike, and `messages/LANGUAGE.json` maps each English message to its translation. A message is a
// sentence or less.
//
// In a message, {} stands for any text. In its translation, {} stands for the next such text and {2} for
// the second; those are translated in their turn. What lies inside `translate="no"` is left alone.

const ATTRIBUTES = ["aria-label", "placeholder", "title"];

/** @type {Map<string, string>} */
let whole = new Map();
/** @type {[RegExp, string][]} */
let patterns = [];
/** @type {WeakMap<Node, {source: string, shown: string}>} */
const originals = new WeakMap();

/** @type {(text: string) => string} */
export function translate(text) {
  const [, before, core, after] = /^(\s*)(.*?)(\s*)$/s.exec(text.length > 2000 ? "" : text) ?? [];
  if (!core || whole.size === 0) return text;
  return before + (whole.get(core) ?? (/[a-z]/i.test(core) ? composed(core) : undefined) ?? core.replace(/(?<=\d),(?=\d{3})/g, "\u202f")) + after;
}

/** @type {(text: string, joint: RegExp) => string | undefined} */
function inPieces(text, joint) {
  const pieces = text.split(joint);
  return pieces.length > 1 ? pieces.map((piece, index) => (index % 2 ? piece : translate(piece))).join("") : undefined;
}

/** @type {(text: string) => string | undefined} */
function byPattern(text) {
  for (const [pattern, translation] of patterns) {
    const parts = pattern.exec(text);
    let next = 0;
    if (parts) return translation.replace(/\{(\d?)\}/g, (_, number) => translate(parts[number || ++next]));
  }
}

/** @type {(text: string) => string | undefined} */
const composed = (text) => inPieces(text, /(?<=\.)( )/) ?? byPattern(text) ?? inPieces(text, /(: |; )/) ?? inPieces(text, /(, )/) ?? inPieces(text, /(\.)$/);

/** @param {Node} node A text node or an attribute. */
function show(node) {
  const [now, known] = [node.nodeValue ?? "", originals.get(node)];
  const source = now === known?.shown ? known.source : now;
  const shown = translate(source);
  originals.set(node, { source, shown });
  if (shown !== now) node.nodeValue = shown;
}

/** @param {Node} node */
function visit(node) {
  const element = node instanceof Element ? node : node.parentElement;
  if (element?.closest("[translate=no], math, pre")) return;
  if (node instanceof Text) show(node);
  if (!(node instanceof Element)) return;
  for (const attribute of node.attributes) if (ATTRIBUTES.includes(attribute.name)) show(attribute);
  if (node.tagName !== "TEXTAREA") node.childNodes.forEach(visit);
}

const observer = new MutationObserver((changes) => {
  for (const { type, target, addedNodes } of changes) (type === "childList" ? [...addedNodes] : [target]).forEach(visit);
  observer.takeRecords();
});

/** @param {string} language */
export async function speak(language) {
  /** @type {[string, string][]} */
  const messages = language === "en" ? [] : Object.entries(await (await fetch(new URL(`messages/${language}.json`, import.meta.url))).json());
  whole = new Map(messages);
  /** @type {(message: string) => RegExp} */
  const pattern = (message) => new RegExp(`^${message.split("{}").map((fixed) => fixed.replace(/[\\^$.*+?()[\]|{}]/g, "\\$&")).join("(.*?)")}$`, "s");
  // The more that a message says outright, the sooner it is tried.
  const open = messages.filter(([message]) => message.includes("{}")).sort(([a], [b]) => b.replaceAll("{}", "").length - a.replaceAll("{}", "").length);
  patterns = open.map(([message, translation]) => [pattern(message), translation]);
  document.documentElement.lang = language;
  visit(document.documentElement);
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ATTRIBUTES });
}
