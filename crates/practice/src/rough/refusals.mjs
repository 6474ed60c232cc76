// How real clients and providers say no: their codes, words and HTTP statuses.

/** A JSON-RPC error. `status` is the HTTP status when the call came alone: a batch gets 200. */
export class Refusal extends Error {
  /** @param {number} code @param {string} message @param {{status?: number, data?: unknown, fromChain?: boolean}} [more] */
  constructor(code, message, { status = 200, data, fromChain = false } = {}) {
    super(message);
    Object.assign(this, { code, status, data, fromChain });
  }
}

/** @param {number | bigint} number */
export const hex = (number) => `0x${number.toString(16)}`;

const geth = (message) => new Refusal(-32000, message);
const SOME_ROOT = "5e".repeat(32);

export const refusals = {
  // geth
  unreadable: () => new Refusal(-32700, "parse error"),
  noSuchMethod: (method) => new Refusal(-32601, `the method ${method} does not exist/is not available`),
  overrides: () => new Refusal(-32602, "too many arguments, want at most 2"),
  noHeader: () => geth("header not found"),
  feesBeyondHead: (asked, head) => geth(`request beyond head block: requested ${asked}, head ${head}`),
  logsBeyondHead: () => new Refusal(-32602, "block range extends beyond current head block"),
  noTrie: () => geth(`missing trie node ${SOME_ROOT} (path ) state 0x${SOME_ROOT} is not available`),
  noHistory: () => new Refusal(4444, "pruned history unavailable"),
  overAllowance: (allowance) => geth(`gas required exceeds allowance (${allowance})`),
  tooLittleGas: (gas, needed) => geth(`intrinsic gas too low: gas ${gas}, minimum needed ${needed}`),
  inFlight: () => geth("in-flight transaction limit reached for delegated accounts"),
  // reth
  statePruned: (block) => new Refusal(-32603, `state at block #${block} is pruned`),
  // proxyd, which stands in front of Base's nodes
  overRateLimit: () => new Refusal(-32016, "over rate limit"),
  noBackend: () => new Refusal(-32011, "no backend is currently healthy to serve traffic", { status: 503 }),
  batch: (limit) =>
    new Refusal(-32014, limit > 0 ? `maximum ${limit} calls in 1 batch` : "too many RPC calls in batch request"),
  // PublicNode
  archive: () => new Refusal(-32602, "Archive requests require a personal token.", { status: 403 }),
};

/**
 * For too many blocks, by `logWords`. Ankr and Arc don't say how many they allow.
 * @type {Record<string, (cap: number, from: number) => Refusal>}
 */
const TOO_WIDE = {
  base: (cap) =>
    new Refusal(-32614, `eth_getLogs is limited to a ${cap.toLocaleString("en-US")} range`, { status: 413 }),
  publicnode: (cap) => new Refusal(-32701, `exceed maximum block range: ${cap}`),
  reth: (cap) => new Refusal(-32602, `query exceeds max block range ${cap}`),
  drpc: (cap) => new Refusal(35, `ranges over ${cap} blocks are not supported on free plan`, { status: 400 }),
  alchemy: (cap, from) =>
    new Refusal(
      -32600,
      `Under the Free tier plan, you can make eth_getLogs requests with up to a ${cap} block range. ` +
        `Based on your parameters, this block range should work: [${hex(from)}, ${hex(from + cap - 1)}].`,
      { status: 400 },
    ),
  ankr: () => new Refusal(-32062, "Block range is too large"),
  arc: () => new Refusal(-32012, "requested range too large"),
};

/**
 * For too many logs, by `logWords`. `from` and `to` are a range that would fit. proxyd names no cap.
 * @type {Record<string, (cap: number, from: number, to: number) => Refusal>}
 */
const TOO_MANY = {
  infura: (cap, from, to) =>
    new Refusal(
      -32005,
      `query returned more than ${cap} results. Try with this block range [${hex(from)}, ${hex(to)}].`,
    ),
  reth: (cap, from, to) => new Refusal(-32602, `query exceeds max results ${cap}, retry with the range ${from}-${to}`),
  base: () => new Refusal(-32020, "backend response too large", { status: 500 }),
};

/** @param {string | undefined} words */
export const tooWide = (words) => TOO_WIDE[words] ?? TOO_WIDE.base;
/** @param {string | undefined} words */
export const tooMany = (words) => TOO_MANY[words] ?? TOO_MANY.infura;
