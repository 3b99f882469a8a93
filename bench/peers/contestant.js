// One contestant's worker, as the page sees it.

/** @typedef {{dispatches: number, read_backs: number, submissions: number, uploaded_bytes: number}} Counts */

export class Contestant {
  #worker;
  #listening;
  #job = 0;
  #capSeconds;
  /** @type {Promise<never>} */
  #crashed;

  /**
   * @param {string} url
   * @param {number} capSeconds How long to wait for any answer.
   */
  constructor(url, capSeconds) {
    this.#worker = new Worker(url, { type: "module" });
    this.#capSeconds = capSeconds;
    this.#crashed = new Promise((_, reject) => {
      this.#worker.onerror = (event) => reject(new Error(event.message ?? "its worker could not be loaded"));
    });
    this.#listening = this.#answer(0);
  }

  /** @type {(workload: string) => Promise<{ms: number, counts: Counts} | {reason: string}>} */
  async step(workload) {
    try {
      await this.#listening;
      const { Timed: ms } = await this.#ask({ Bench: workload });
      const { Counted: counts } = await this.#ask("Count");
      return { ms, counts };
    } catch (error) {
      this.#worker.terminate();
      return { reason: /** @type {Error} */ (error).message };
    }
  }

  /** @param {unknown} request */
  #ask(request) {
    this.#worker.postMessage([++this.#job, request]);
    return this.#answer(this.#job);
  }

  /**
   * Gathers a job's replies until it is done.
   * @type {(job: number) => Promise<{Timed: number, Counted: Counts}>}
   */
  #answer(job) {
    /** @type {ReturnType<typeof setTimeout>} */
    let timer;
    const done = new Promise((resolve, reject) => {
      const replies = {};
      timer = setTimeout(() => reject(new Error(`a step took more than ${this.#capSeconds} s`)), 1000 * this.#capSeconds);
      this.#worker.onmessage = ({ data: [from, reply] }) => {
        if (reply.Failed !== undefined) reject(new Error(reply.Failed));
        else if (from === job && reply === "Done") resolve(replies);
        else if (from === job) Object.assign(replies, reply);
      };
    });
    return Promise.race([this.#crashed, done]).finally(() => clearTimeout(timer));
  }
}
