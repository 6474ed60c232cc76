// A JSON-RPC proxy on loopback that makes an anvil behave like a public RPC, with a switch for each way in which
// they differ. The tests and `practice up --rough` both use it, so it depends on nothing but Node.js.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { estimate, makeRoom } from "./rough/gas.mjs";
import { read } from "./rough/reads.mjs";
import { Refusal, refusals } from "./rough/refusals.mjs";
import { Senders } from "./rough/senders.mjs";
import { Throttle } from "./rough/throttle.mjs";
import { Upstream } from "./rough/upstream.mjs";

/**
 * @typedef {object} Switches
 * @property {import("./rough/throttle.mjs").Rule} [throttle]
 * @property {number} [batchLimit] The most calls in a batch. 0 refuses every batch.
 * @property {boolean} [noOverrides] State overrides are refused.
 * @property {boolean} [down] Every request gets a gateway's 502.
 * @property {boolean} [noLogs]
 * @property {number} [logRange] The most blocks in one `eth_getLogs`.
 * @property {number} [logResults] The most logs in its answer.
 * @property {string} [logWords] Whose words refuse those two: see `refusals.mjs`.
 * @property {number} [logLag] The logs of this many of the newest blocks are silently absent.
 * @property {{keep: number, as?: 4444 | -32602 | "trie" | "empty"}} [pruned]
 * @property {{blocks?: number, every?: number, seconds?: number}} [behind] Every n-th call goes to a node that is
 *   some blocks behind, and that gets each block after `seconds` at the latest.
 * @property {{seconds: number}} [staleNonce] A sender's transactions don't count in its nonce for this long.
 * @property {boolean} [noPending] `pending` means `latest`.
 * @property {boolean} [dearGas] Gas is needed as under EIP-8037 and EIP-8038.
 * @property {boolean} [noSha3]
 * @property {{seconds: number}} [oneInFlight] A sender's next transaction is refused for this long.
 *
 * @typedef {{id?: unknown, method: string, params?: any[]}} Call
 * @typedef {{method: string, params: any[], refused: boolean}} Logged
 * @typedef {{url: string, switches: Switches, calls: Logged[], requests: number, close: () => void}} RoughProxy
 */

/**
 * Everything that one public RPC may do at once and still be of use.
 * @type {Switches}
 */
export const ROUGH = {
  throttle: { calls: 20, seconds: 30, methods: ["eth_call"], as: 429 },
  batchLimit: 10,
  logRange: 2_000,
  logResults: 10_000,
  logLag: 20,
  pruned: { keep: 256, as: "trie" },
  behind: { blocks: 1, every: 2 },
  staleNonce: { seconds: 5 },
  noPending: true,
  dearGas: true,
  noSha3: true,
  oneInFlight: { seconds: 3 },
};

const WATCH_MS = 200;

/**
 * Starts a proxy for the anvil at `target`. It works on a copy of `switches`, which may be changed while it runs.
 * @param {string} target
 * @param {Switches} [switches]
 * @returns {Promise<RoughProxy>}
 */
export async function roughProxy(target, switches = {}) {
  const node = new Upstream(target);
  const [throttle, senders] = [new Throttle(), new Senders(node)];
  const proxy = { url: "", switches: structuredClone(switches), calls: [], requests: 0, close };
  let turn = 0;

  /** @param {Logged} call */
  async function resultOf({ method, params }) {
    const { switches } = proxy;
    const behind = switches.behind && ++turn % (switches.behind.every ?? 1) === 0;
    if (method === "web3_sha3" && switches.noSha3) throw refusals.noSuchMethod(method);
    if (method === "eth_sendRawTransaction") return senders.send(params[0], switches);

    const dear = method === "eth_estimateGas" && switches.dearGas;
    const ask = (params) => (dear ? estimate(node, params) : node.ask(method, ...params));
    const result = await read({ node, switches, behind, ask }, method, params);
    return method === "eth_getTransactionCount" ? senders.nonce(params[0], result, switches) : result;
  }

  /** @param {Call | Call[]} body @returns {Promise<{status: number, body: unknown}>} */
  async function answer(body) {
    const { down, batchLimit, dearGas, throttle: rule } = proxy.switches;
    const [batch, calls] = [Array.isArray(body), [body].flat()];
    const logged = calls.map(({ method, params }) => ({ method, params: params ?? [], refused: true }));
    proxy.calls.push(...logged);

    if (down) return { status: 502, body: "error code: 502" };
    if (batch && calls.length > (batchLimit ?? Infinity)) return failure(null, refusals.batch(batchLimit));
    const admitted = throttle.admit(rule, calls);
    if (!admitted) return { status: 429, body: "Too Many Requests" };
    if (dearGas) await makeRoom(node);

    const replies = [];
    for (const [index, { id }] of calls.entries()) {
      try {
        if (!admitted[index]) throw refusals.overRateLimit();
        replies.push({ status: 200, body: { jsonrpc: "2.0", id, result: await resultOf(logged[index]) } });
        logged[index].refused = false;
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        // A revert is the chain's answer, and no refusal of ours.
        logged[index].refused = !error.fromChain;
        replies.push(failure(id, error));
      }
    }
    return batch ? { status: 200, body: replies.map(({ body }) => body) } : replies[0];
  }

  const server = createServer(async (incoming, outgoing) => {
    proxy.requests += 1;
    // A web page may post plain text without asking first, and the chain would take it from us as JSON.
    if (!incoming.headers["content-type"]?.startsWith("application/json")) return outgoing.writeHead(415).end();
    try {
      const request = parse(await text(incoming));
      const { status, body } = await (request ? answer(request) : failure(null, refusals.unreadable()));
      const plain = typeof body === "string";
      outgoing.writeHead(status, { "content-type": plain ? "text/plain" : "application/json" });
      outgoing.end(plain ? body : JSON.stringify(body));
    } catch {
      outgoing.destroy();
    }
  });
  // Closing an idle connection would race with a client that is about to use it again.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${server.address().port}`;

  // A block's timestamp is on the chain's clock, so only watching tells how long ago it was made.
  await node.startWatching();
  const watch = setInterval(() => proxy.switches.behind && node.head().catch(() => {}), WATCH_MS).unref();

  function close() {
    clearInterval(watch);
    server.close();
    server.closeAllConnections();
  }
  return proxy;
}

/** @param {string} body @returns {Call | Call[] | undefined} */
function parse(body) {
  try {
    const request = JSON.parse(body);
    return [request].flat().every((call) => typeof call.method === "string") ? request : undefined;
  } catch {
    return undefined;
  }
}

/** @param {unknown} id @param {Refusal} refusal */
function failure(id, { status, code, message, data }) {
  return { status, body: { jsonrpc: "2.0", id, error: { code, message, data } } };
}
