// A proxy that makes an anvil look like a chain with 200 ms blocks, without mining them.
import { toHex } from "viem";

import { rpcProxy } from "./proxy.mjs";

const BLOCKS_A_SECOND = 5;
/** Where the block is among a method's parameters. */
const BLOCK_AT = { eth_call: 1, eth_estimateGas: 1, eth_getBalance: 1, eth_getCode: 1, eth_getTransactionCount: 1 };
const isNumber = (tag) => /^0x[0-9a-f]{1,16}$/.test(tag);

/**
 * Gives `{url, pass}`. `await pass(seconds)` lets that much time go by, as five empty blocks a second.
 * A block that was never mined has the state of the mined one before it.
 */
export async function stretchedChain(chain) {
  /** Each has the last block that was mined before it, and how many were skipped. */
  const pauses = [];
  const ask = (method, ...params) => chain.request({ method, params });
  const shown = (mined) => pauses.reduce((number, { after, blocks }) => number + (mined > after ? blocks : 0), mined);

  /** The mined block at or before a number, and how many blocks later that number is. */
  function locate(number) {
    for (const { after, blocks } of pauses) {
      if (number <= after) break;
      if (number <= after + blocks) return { mined: after, later: number - after };
      number -= blocks;
    }
    return { mined: number, later: 0 };
  }
  const renumbered = (item) => item && { ...item, blockNumber: item.blockNumber && toHex(shown(Number(item.blockNumber))) };

  const answers = {
    eth_blockNumber: async () => toHex(shown(Number(await ask("eth_blockNumber")))),
    async eth_getBlockByNumber(tag, full) {
      const { mined, later } = isNumber(tag) ? locate(Number(tag)) : { later: 0 };
      const block = await ask("eth_getBlockByNumber", mined === undefined ? tag : toHex(mined), full);
      if (!block) return null;
      const number = toHex(shown(Number(block.number)) + later);
      if (later === 0) return { ...block, number };
      const timestamp = toHex(Number(block.timestamp) + Math.floor(later / BLOCKS_A_SECOND));
      return { ...block, number, timestamp, hash: toHex(BigInt(number), { size: 32 }), transactions: [] };
    },
    async eth_getLogs(filter) {
      const [from, to] = [locate(Number(filter.fromBlock)), locate(Number(filter.toBlock))];
      const first = from.mined + Math.sign(from.later);
      if (first > to.mined) return [];
      return (await ask("eth_getLogs", { ...filter, fromBlock: toHex(first), toBlock: toHex(to.mined) })).map(renumbered);
    },
    async eth_getTransactionReceipt(hash) {
      const receipt = renumbered(await ask("eth_getTransactionReceipt", hash));
      return receipt && { ...receipt, logs: receipt.logs.map(renumbered) };
    },
  };

  const proxy = await rpcProxy(chain.rpcUrl);
  proxy.on.any = async ({ method, params = [] }, forward) => {
    if (answers[method]) return { result: await answers[method](...params) };
    const place = BLOCK_AT[method];
    if (isNumber(params[place])) params[place] = toHex(locate(Number(params[place])).mined);
    return forward();
  };

  async function pass(seconds) {
    const { number, timestamp } = await chain.getBlock();
    await chain.request({ method: "evm_setTime", params: [Number(timestamp) + seconds + 1] });
    await chain.mine({ blocks: 1 });
    pauses.push({ after: Number(number), blocks: seconds * BLOCKS_A_SECOND });
  }
  return { url: proxy.url, pass };
}
