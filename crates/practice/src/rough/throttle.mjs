// A provider's rate limit. A call that it refuses costs nothing.

/**
 * Either `calls` in any `seconds`, or a `burst` and then one call `everySeconds`.
 * @typedef {object} Rule
 * @property {number} [calls]
 * @property {number} [seconds]
 * @property {number} [burst]
 * @property {number} [everySeconds]
 * @property {string[]} [methods] Those that count. Without it, all do.
 * @property {429 | -32016} [as] 429, the default, refuses a whole request, and -32016 each call that is over.
 */

export class Throttle {
  /** @type {Rule | undefined} */
  #rule;
  /** @type {number[]} When each call in the window was admitted, in seconds. */
  #admitted = [];
  /** When the bucket will be full again. */
  #fullAt = 0;

  /**
   * Which of a request's calls may go on, or nothing if the whole request is refused. A new rule starts afresh.
   * @param {Rule | undefined} rule
   * @param {{method: string}[]} calls
   * @returns {boolean[] | undefined}
   */
  admit(rule, calls) {
    if (rule !== this.#rule) [this.#rule, this.#admitted, this.#fullAt] = [rule, [], 0];
    if (!rule) return calls.map(() => true);

    const now = performance.now() / 1000;
    const room = this.#room(rule, now);
    let counted = 0;
    const admitted = calls.map(({ method }) => !(rule.methods?.includes(method) ?? true) || ++counted <= room);
    if (counted > room && rule.as !== -32016) return undefined;

    const spent = Math.min(counted, room);
    if (rule.burst === undefined) this.#admitted.push(...Array(spent).fill(now));
    else this.#fullAt = Math.max(this.#fullAt, now) + spent * rule.everySeconds;
    return admitted;
  }

  /** @param {Rule} rule @param {number} now */
  #room({ calls, seconds, burst, everySeconds }, now) {
    if (burst !== undefined) return Math.max(0, burst - Math.ceil(Math.max(0, this.#fullAt - now) / everySeconds));
    this.#admitted = this.#admitted.filter((at) => now - at < seconds);
    return Math.max(0, calls - this.#admitted.length);
  }
}
