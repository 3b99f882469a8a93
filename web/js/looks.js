// The person's language and theme, and the screen that stays awake.

import { keepLive } from "./live-text.js";

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/**
 * A choice that the person has made. Storage may be blocked, and then choices last as long as the page.
 * @param {string} name
 */
export function chosen(name) {
  try {
    return root.dataset[name] ?? localStorage.getItem(`lectern ${name}`) ?? "";
  } catch {
    return "";
  }
}

/** @type {(name: string, value: string) => Promise<void>} */
export async function choose(name, value) {
  try {
    localStorage.setItem(`lectern ${name}`, (root.dataset[name] = value));
  } catch {
    root.dataset[name] = value;
  }
  await apply();
}

async function apply() {
  root.toggleAttribute("data-dark", chosen("theme") === "dark" || (!chosen("theme") && prefersDark.matches));
  const known = navigator.languages.map((tag) => tag.slice(0, 2)).find((tag) => ["en", "ru"].includes(tag));
  const language = chosen("language") || (known ?? "en");
  if (language !== root.lang) await (await import("./translate.js")).speak(language);
}

export async function start() {
  keepLive(document.body);
  prefersDark.addEventListener("change", apply);
  await apply().catch(() => {});
}

/** @type {Set<string>} Why the screen has to stay awake. */
const reasons = new Set();
/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let lock;

function holdScreen() {
  lock?.then((held) => held?.release());
  lock = reasons.size > 0 && !document.hidden ? navigator.wakeLock?.request("screen").catch(() => undefined) : undefined;
}

/** @type {(reason: string, holds: boolean) => void} */
export function stayAwake(reason, holds) {
  if (holds === reasons.has(reason)) return;
  if (holds) reasons.add(reason);
  else reasons.delete(reason);
  holdScreen();
}

// A browser lets go of the lock whenever the tab is hidden.
document.addEventListener("visibilitychange", holdScreen);
