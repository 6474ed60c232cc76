// The anvil behind the proxy, and when its blocks were made.
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";

import { Refusal } from "./refusals.mjs";

const REMEMBERED_HEADS = 4_096;

export class Upstream {
  #url;
  /** @type {{number: number, at: number}[]} Each head, and when it was first seen. */
  #heads = [];

  /** @param {string} url */
  constructor(url) {
    this.#url = url;
  }

  /** Resolves to a call's result, and throws its error as a `Refusal`. @param {string} method @param {...unknown} params */
  async ask(method, ...params) {
    const call = request(this.#url, { method: "POST", headers: { "content-type": "application/json" } });
    call.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
    const [response] = await once(call, "response");
    const { result, error } = await json(response);
    if (error) throw new Refusal(error.code, error.message, { data: error.data, fromChain: true });
    return result;
  }

  /** The blocks that there are by now count as old. */
  async startWatching() {
    await this.head().catch(() => {});
    for (const head of this.#heads) head.at = -Infinity;
  }

  async head() {
    const number = Number(await this.ask("eth_blockNumber"));
    if (number !== this.#heads.at(-1)?.number) this.#heads.push({ number, at: performance.now() });
    if (this.#heads.length > REMEMBERED_HEADS) this.#heads.shift();
    return number;
  }

  /** The head of a node that is `blocks` behind, but has every block older than `seconds`. */
  async headBehind({ blocks = 1, seconds = 1 }) {
    const head = await this.head();
    const old = this.#heads.findLast(({ at }) => performance.now() - at >= seconds * 1000)?.number ?? 0;
    return Math.min(head, Math.max(head - blocks, old));
  }
}
