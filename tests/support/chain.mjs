import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";

import {
  concat,
  createTestClient,
  encodeFunctionData,
  erc20Abi,
  getAddress,
  http,
  parseAbi,
  parseUnits,
  publicActions,
  toHex,
  walletActions,
  zeroHash,
} from "viem";

import { foundryBin } from "./paths.mjs";
import { start } from "./process.mjs";

export const PRACTICE_CHAIN_ID = 11155111;
export const ENTRY_POINT = "0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789";
export const CREATE2_DEPLOYER = "0x4e59b44847b379578588920cA78FbF26c0B4956C";

export const HOUR = 3600;
export const DAY = 24 * HOUR;

export const usdc = (amount) => parseUnits(amount, 6);
export const eth = (amount) => parseUnits(amount, 18);
export const newAddress = () => getAddress(toHex(crypto.getRandomValues(new Uint8Array(20))));

/** One of an agent's calls, from a Solidity signature. */
export function call(target, signature, args = [], value = 0n) {
  return { target, value, data: encodeFunctionData({ abi: parseAbi([`function ${signature}`]), args }) };
}
export const transfer = (token, to, amount) => call(token, "transfer(address,uint256)", [to, amount]);
export const sendEth = (to, value) => ({ target: to, value, data: "0x" });

/** The two calls that buy the practice network's WETH for `account`. */
export const buyWeth = ({ USDC, WETH }, router, account, amount) => [
  call(USDC, "approve(address,uint256)", [router, amount]),
  call(router, "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))", [
    [USDC, WETH, 500, account, amount, 0n, 0n],
  ]),
];

/** A viem client for an anvil, with its test actions and a few of ours. */
export function connect(rpcUrl) {
  const transport = http(rpcUrl, { timeout: 120_000, retryCount: 0 });
  return createTestClient({ mode: "anvil", transport, pollingInterval: 50, cacheTime: 0 })
    .extend(publicActions)
    .extend(walletActions)
    .extend((client) => ({
      rpcUrl,
      read: (address, signature, args = []) =>
        client.readContract({ address, abi: parseAbi([`function ${signature}`]), args }),
      /** ETH, unless a token is given. */
      balanceOf: (address, token) =>
        token
          ? client.readContract({ address: token, abi: erc20Abi, functionName: "balanceOf", args: [address] })
          : client.getBalance({ address }),
      depositOf: (address) =>
        client.readContract({ address: ENTRY_POINT, abi: erc20Abi, functionName: "balanceOf", args: [address] }),
      /** Transactions that `address` has sent, mined or not. */
      nonceOf: (address) => client.getTransactionCount({ address, blockTag: "pending" }),
      receiptOf: (hash) => client.waitForTransactionReceipt({ hash }),
      /** What the senders of these transactions paid for gas. */
      async feesOf(hashes) {
        const receipts = await Promise.all(hashes.map((hash) => client.getTransactionReceipt({ hash })));
        return receipts.reduce((sum, receipt) => sum + receipt.gasUsed * receipt.effectiveGasPrice, 0n);
      },
      /** The transactions that wait for a block. */
      async waiting() {
        const { pending } = await client.getTxpoolContent();
        return Object.values(pending).flatMap(Object.values);
      },
      /** Makes a call from a stranger's address, or from `account` as another wallet app would. */
      async sendAsStranger({ target, value, data }, account = newAddress()) {
        await client.setBalance({ address: account, value: value + eth("1") });
        await client.impersonateAccount({ address: account });
        const hash = await client.sendTransaction({ account, chain: null, to: target, value, data });
        return client.waitForTransactionReceipt({ hash });
      },
      /** Makes a call through the account of an agent as `status` shows it, far sooner than its tools would. */
      async sendAsAgent({ account, signer, permissionId }, { target, value, data }) {
        const enveloped = concat(["0xae915909", permissionId, data]);
        const action = call(account, "executeAsAgent(address,uint256,bytes)", [target, value, enveloped]);
        // The key pays with its own gas: a gift would be a top-up that the history can't explain.
        await client.impersonateAccount({ address: signer });
        const fees = await client.estimateFeesPerGas();
        const hash = await client.sendTransaction({ account: signer, chain: null, to: account, data: action.data, ...fees });
        assert.equal((await client.waitForTransactionReceipt({ hash })).status, "success");
      },
      /** Moves the chain's clock on to the next time that it is `hour` o'clock in UTC, and returns that time. */
      async jumpToHour(hour) {
        const now = Number((await client.getBlock()).timestamp);
        const then = now - (now % DAY) + hour * HOUR + (now % DAY >= hour * HOUR ? DAY : 0);
        await client.request({ method: "evm_setTime", params: [then + 1] });
        await client.mine({ blocks: 1 });
        return then;
      },
    }));
}

/**
 * An anvil that stands for a real network: it has the EntryPoint and the CREATE2 deployer, and nothing of ours.
 * With `blockTime`, in seconds, it makes blocks by the clock and not for each transaction. It keeps the state of
 * `history` blocks.
 */
export async function bareChain(chainId, { port = 0, timestamp, blockTime, history = blockTime ? 1024 : 300 } = {}) {
  const program = join(foundryBin("anvil"), "anvil");
  const options = ["--host", "127.0.0.1", "--port", String(port), "--accounts", "0", "--prune-history", String(history)];
  if (blockTime) options.push("--block-time", String(blockTime));
  if (timestamp) options.push("--timestamp", String(timestamp));
  const anvil = start(program, [...options, "--chain-id", String(chainId)]);
  const [, address] = await anvil.printed(/Listening on (\S+)\n/);

  const chain = connect(`http://${address}`);
  const { bytecode } = createRequire(import.meta.url)("@account-abstraction/contracts/artifacts/EntryPoint.json");
  await chain.sendAsStranger({ target: CREATE2_DEPLOYER, value: 0n, data: concat([zeroHash, bytecode]) });
  return Object.assign(chain, { stop: () => anvil.stop() });
}
