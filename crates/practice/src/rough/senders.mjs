// Sending, and what a node remembers of each sender.
import { need } from "./gas.mjs";
import { hex, refusals } from "./refusals.mjs";
import { decode } from "./signed.mjs";

/** @typedef {import("../rough.mjs").Switches} Switches */

export class Senders {
  #node;
  /** @type {Map<string, {nonce: bigint, at: number}[]>} */
  #sent = new Map();

  /** @param {import("./upstream.mjs").Upstream} node */
  constructor(node) {
    this.#node = node;
  }

  /** Answers `eth_sendRawTransaction`. @param {string} signed @param {Switches} switches */
  async send(signed, { oneInFlight, dearGas }) {
    const forward = () => this.#node.ask("eth_sendRawTransaction", signed);
    // The chain has its own words for what can't be read, and for what would revert.
    const transaction = await decode(this.#node, signed).catch(() => undefined);
    if (!transaction) return forward();
    const { nonce, gas, call } = transaction;
    const needed = dearGas && (await need(this.#node, [call]).catch(() => undefined));
    // A real node would mine it and run out of gas. A signed transaction can't be made to do that here.
    if (needed && (gas < needed.gas || !needed.possible)) throw refusals.tooLittleGas(gas, needed.gas);

    // A replacement has the same nonce, and is allowed.
    const inFlight = this.#within(call.from, oneInFlight);
    if (inFlight.length > 0 && inFlight.every((sent) => sent.nonce < nonce)) throw refusals.inFlight();

    // Noted first, so that of two sent at once only one is in flight.
    const sent = { nonce, at: performance.now() };
    this.#sent.set(call.from, [...(this.#sent.get(call.from) ?? []), sent]);
    try {
      return await forward();
    } catch (error) {
      sent.at = -Infinity;
      throw error;
    }
  }

  /** The nonce that a stale node gives for the true one. @param {string} sender @param {string} nonce @param {Switches} switches */
  nonce(sender, nonce, { staleNonce }) {
    const unseen = this.#within(sender.toLowerCase(), staleNonce);
    return hex(unseen.reduce((lowest, sent) => (sent.nonce < lowest ? sent.nonce : lowest), BigInt(nonce)));
  }

  /** @param {string} sender @param {{seconds: number} | undefined} period */
  #within(sender, period) {
    const since = period ? performance.now() - period.seconds * 1000 : Infinity;
    return (this.#sent.get(sender) ?? []).filter(({ at }) => at > since);
  }
}
