// Writes one race's results, for programs or for people.

/**
 * @typedef {import("./race.js").Result} Result
 * @typedef {{workload: string, device: string, ours: Result, peers: [string, Result][]}} Race
 */

/** @type {(side: string, result: Partial<Result>) => object} */
const fields = (side, result) => Object.fromEntries(Object.entries(result).map(([key, value]) => [key === "reason" && side === "peer" ? key : `${side}_${key}`, value]));

/**
 * A line for each peer, or one line with a null peer if there are none.
 * @type {(race: Race) => string}
 */
export function jsonLines({ workload, device, ours, peers }) {
  /** @type {[string | null, Partial<Result>][]} */
  const others = peers.length > 0 ? peers : [[null, { ms: null }]];
  /** @type {(other: (typeof others)[number]) => object} */
  const line = ([peer, result]) => ({ workload, device, ours_ms: ours.ms, peer, peer_ms: result.ms, ...fields("ours", ours), ...fields("peer", result) });
  return others.map((other) => JSON.stringify(line(other))).join("\n");
}

/** @type {(race: Race) => string} */
export function table({ workload, device, ours, peers }) {
  /** @type {[string, keyof Result][]} */
  const columns = [["ms a step", "ms"], ["first step", "first_ms"], ["steps timed", "steps"]];
  if (device === "webgpu") columns.push(["dispatches", "dispatches"], ["read-backs", "read_backs"], ["submissions", "submissions"], ["bytes up", "uploaded_bytes"]);
  /** @type {(name: string, cells: string[]) => string} */
  const line = (name, cells) => name.padEnd(24) + cells.map((cell) => cell.padStart(13)).join("");
  /** @type {(entry: [string, Result]) => string} */
  const row = ([name, result]) => line(`  ${name}`, result.reason ? [`    not timed: ${result.reason}`] : columns.map(([, key]) => result[key]?.toLocaleString("en") ?? ""));

  const lines = [line(`${workload}, ${device}`, columns.map(([title]) => title)), row(["lectern", ours]), ...peers.map(row)];
  const [fastest] = peers.flatMap(([name, { ms }]) => (ms === null ? [] : [{ name, ms }])).sort((a, b) => a.ms - b.ms);
  if (fastest && ours.ms) lines.push(`  The fastest peer, ${fastest.name}, takes ${(fastest.ms / ours.ms).toFixed(2)}× our time.`);
  return `${lines.join("\n")}\n`;
}
