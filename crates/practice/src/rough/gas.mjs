// What a call would need under EIP-8037 (new state) and EIP-8038 (state access). anvil has neither, so this
// reprices anvil's estimate by what the call changes. The chain still charges today's gas.
import { hex, refusals } from "./refusals.mjs";

/** EIP-7825's cap on a transaction, which leaves out the gas for new state. */
const REGULAR_CAP = 2 ** 24;
/** The largest contract's code alone needs 38 million, which is more than anvil's block holds. */
const BLOCK_GAS = 60_000_000;
const PER_STATE_BYTE = 1_530;
const STATE_BYTES = { account: 120, slot: 64 };
/** The new regular price of each thing, less today's. */
const REGULAR = {
  coldAccount: 3_000 - 2_600,
  changedSlot: 10_000 - 2_800,
  newSlot: 10_000 - 19_900,
  creation: 12_000 - 32_000,
  codeByte: -200,
};

/** @typedef {import("./upstream.mjs").Upstream} Upstream */

/** @type {WeakSet<Upstream>} */
const roomy = new WeakSet();

/** Makes the chain's blocks large enough for a deployment. @param {Upstream} node */
export async function makeRoom(node) {
  if (roomy.has(node)) return;
  const { gasLimit } = await node.ask("eth_getBlockByNumber", "latest", false);
  if (Number(gasLimit) < BLOCK_GAS) await node.ask("evm_setBlockGasLimit", hex(BLOCK_GAS));
  roomy.add(node);
}

/**
 * The gas limit that a call needs, and whether any limit would do.
 * @param {Upstream} node
 * @param {any[]} params Those of `eth_estimateGas`.
 */
export async function need(node, [call, block = "latest", stateOverrides]) {
  let regular = Number(await node.ask("eth_estimateGas", call, block, ...(stateOverrides ? [stateOverrides] : [])));
  const { from, to, value, data, input, authorizationList } = call;
  const tracing = { tracer: "prestateTracer", tracerConfig: { diffMode: true }, stateOverrides };
  const free = { from, to, value, data: input ?? data, authorizationList, gasPrice: "0x0" };
  const { pre, post } = await node.ask("debug_traceCall", free, block, tracing);

  const isSet = (word) => BigInt(word ?? 0) !== 0n;
  let bytes = 0;
  for (const [address, after] of Object.entries(post)) {
    // The zero address is anvil's fee recipient, and the sender of a call that names none.
    if (address === from?.toLowerCase() || !isSet(address)) continue;
    const before = pre[address] ?? {};
    const exists = ({ balance, nonce, code }) => isSet(balance) || isSet(nonce) || code?.length > 2;
    if (!exists(before) && exists(after)) bytes += STATE_BYTES.account;
    if (address !== to?.toLowerCase()) regular += REGULAR.coldAccount;
    if (after.code?.length > 2) {
      const size = after.code.length / 2 - 1;
      bytes += size;
      regular += REGULAR.creation + size * REGULAR.codeByte;
    }
    for (const slot of Object.keys({ ...before.storage, ...after.storage })) {
      const isNew = !isSet(before.storage?.[slot]);
      if (isNew) bytes += STATE_BYTES.slot;
      regular += isNew ? REGULAR.newSlot : REGULAR.changedSlot;
    }
  }
  return { gas: regular + bytes * PER_STATE_BYTE, possible: regular <= REGULAR_CAP };
}

/** Answers `eth_estimateGas`. @param {Upstream} node @param {any[]} params */
export async function estimate(node, params) {
  const { gas, possible } = await need(node, params);
  const allowance = possible ? Number(params[0].gas ?? BLOCK_GAS) : REGULAR_CAP;
  if (gas > allowance) throw refusals.overAllowance(allowance);
  return hex(gas);
}
