// Reads, as a node answers them that is behind, pruned or short of logs.
import { hex, refusals, tooMany, tooWide } from "./refusals.mjs";

/**
 * @typedef {object} Reader
 * @property {import("./upstream.mjs").Upstream} node
 * @property {import("../rough.mjs").Switches} switches
 * @property {boolean} behind Whether this call goes to the node that is behind.
 * @property {(params: any[]) => Promise<any>} ask Puts the call to the chain.
 *
 * @typedef {Reader & {head: number, oldest: number}} View The node has the blocks from `oldest` to `head`.
 */

/** Where the block is among the parameters of each method that reads state. */
const STATE = {
  eth_call: 1,
  eth_createAccessList: 1,
  eth_estimateGas: 1,
  eth_getBalance: 1,
  eth_getCode: 1,
  eth_getProof: 2,
  eth_getStorageAt: 2,
  eth_getTransactionCount: 1,
  eth_simulateV1: 1,
};

/** @type {Record<string, (view: View, params: any[]) => unknown>} */
const HISTORY = {
  eth_blockNumber: ({ head }) => hex(head),
  eth_feeHistory: fees,
  eth_getBlockByHash: byHash("number"),
  eth_getBlockByNumber: (view, params) => block(view, params, { receipts: false }),
  eth_getBlockReceipts: (view, params) => block(view, params, { receipts: true }),
  eth_getLogs: logs,
  eth_getTransactionByHash: byHash("blockNumber"),
  eth_getTransactionReceipt: byHash("blockNumber"),
};

/** @param {Reader} reader @param {string} method @param {any[]} params */
export async function read(reader, method, params) {
  const { node, switches, behind, ask } = reader;
  if (!Object.hasOwn(STATE, method) && !Object.hasOwn(HISTORY, method)) return ask(params);
  const head = await (behind ? node.headBehind(switches.behind) : node.head());
  const view = { ...reader, head, oldest: head - (switches.pruned?.keep ?? Infinity) };
  return HISTORY[method] ? HISTORY[method](view, params) : state(view, params, STATE[method]);
}

/**
 * The number of the block that a parameter means to this node, and the parameter that gets it from the chain.
 * @param {View} view
 * @returns {Promise<{number: number, tag: unknown}>}
 */
async function locate({ node, switches, behind, head }, asked) {
  const tag = asked?.blockNumber ?? asked?.blockHash ?? asked ?? "latest";
  if (tag === "latest" || tag === "pending") {
    return { number: head, tag: behind ? hex(head) : switches.noPending ? "latest" : tag };
  }
  if (tag === "earliest") return { number: 0, tag };
  const isHash = tag.length === 66;
  if (!isHash && !Number.isNaN(Number(tag))) return { number: Number(tag), tag };
  const found = await node.ask(isHash ? "eth_getBlockByHash" : "eth_getBlockByNumber", tag, false);
  return { number: found ? Number(found.number) : Infinity, tag: asked };
}

/** Throws if the node refuses to give a block's history. Returns whether it silently lacks the receipts. */
function checkHistory({ switches, oldest }, number) {
  if (number >= oldest) return false;
  const { as = 4444 } = switches.pruned;
  if (as === 4444) throw refusals.noHistory();
  if (as === -32602) throw refusals.archive();
  return as === "empty";
}

/** @param {View} view @param {any[]} params @param {number} place */
async function state(view, params, place) {
  const { switches, head, oldest, ask } = view;
  if (switches.noOverrides && place === 1 && params.length > 2) throw refusals.overrides();
  const { number, tag } = await locate(view, params[place]);
  if (number > head) throw refusals.noHeader();
  if (number < oldest) {
    const { as } = switches.pruned;
    throw as === -32602 ? refusals.archive() : as === "empty" ? refusals.statePruned(number) : refusals.noTrie();
  }
  return ask(Object.assign([...params], { [place]: tag }));
}

/** @param {View} view @param {any[]} params */
async function block(view, [asked, ...rest], { receipts }) {
  const { number, tag } = await locate(view, asked);
  if (number > view.head || (checkHistory(view, number) && receipts)) return null;
  return view.ask([tag, ...rest]);
}

/** @param {View} view @param {any[]} params */
async function fees(view, [count, newest, ...rest]) {
  const { number, tag } = await locate(view, newest);
  if (number > view.head) throw refusals.feesBeyondHead(number, view.head);
  return view.ask([count, tag, ...rest]);
}

/** @param {"number" | "blockNumber"} field The one that says which block the answer belongs to. */
function byHash(field) {
  return async (view, params) => {
    const found = await view.ask(params);
    if (!found?.[field]) return found;
    const number = Number(found[field]);
    if (view.behind && number > view.head) return null;
    return checkHistory(view, number) && field === "blockNumber" ? null : found;
  };
}

/** @param {View} view @param {any[]} params */
async function logs(view, [filter = {}]) {
  const { switches, head, oldest, ask } = view;
  const { noLogs, logRange = Infinity, logResults = Infinity, logLag = 0, logWords } = switches;
  if (noLogs) throw refusals.noBackend();

  const from = (await locate(view, filter.blockHash ?? filter.fromBlock)).number;
  const to = (await locate(view, filter.blockHash ?? filter.toBlock)).number;
  if (filter.blockHash && to > head) throw refusals.noHeader();
  if (to - from + 1 > logRange) throw tooWide(logWords)(logRange, from);
  if (Math.max(from, to) > head) throw refusals.logsBeyondHead();
  const first = checkHistory(view, from) ? oldest : from;

  const all = await ask([filter.blockHash ? filter : { ...filter, fromBlock: hex(from), toBlock: hex(to) }]);
  const found = all.filter(({ blockNumber }) => Number(blockNumber) >= first && Number(blockNumber) <= head - logLag);
  if (found.length <= logResults) return found;
  throw tooMany(logWords)(logResults, from, Math.max(from, Number(found[logResults].blockNumber) - 1));
}
