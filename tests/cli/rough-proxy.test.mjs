// The rough proxy's own switches. Other tests lean on them, so each must really bite.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { concat, toHex, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";

import { bareChain, connect, CREATE2_DEPLOYER, eth, newAddress } from "../support/chain.mjs";
import { root } from "../support/paths.mjs";
import { until } from "../support/process.mjs";
import { ROUGH, roughProxy } from "../support/rough.mjs";

const chain = await bareChain(8453);
const [LOGGER, WRITER] = [newAddress(), newAddress()];
await chain.setCode({ address: LOGGER, bytecode: "0x5f5fa0" });
// Writes the block's number to as many slots as the calldata's first word says.
await chain.setCode({ address: WRITER, bytecode: "0x5f355b438155600190038060025700" });
const emitLog = () => chain.sendAsStranger({ target: LOGGER, value: 0n, data: "0x" });

async function through(switches) {
  const rpc = await roughProxy(chain.rpcUrl, switches);
  const toCall = ([method, ...params], id) => ({ jsonrpc: "2.0", id, method, params });
  async function post(body) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(rpc.url, { method: "POST", headers, body: JSON.stringify(body) });
    const isJson = response.headers.get("content-type") === "application/json";
    return { status: response.status, body: isJson ? await response.json() : {} };
  }
  return Object.assign(rpc, {
    batch: (...calls) => post(calls.map(toCall)),
    async ask(...call) {
      const { status, body } = await post(toCall(call, 1));
      return { status, result: body.result, ...body.error };
    },
  });
}

async function newSender() {
  const account = privateKeyToAccount(generatePrivateKey());
  await chain.setBalance({ address: account.address, value: eth("10") });
  const sign = (nonce, fields = { maxFeePerGas: 10n ** 10n }) =>
    account.signTransaction({ chainId: 8453, nonce, to: account.address, gas: 21_000n, ...fields });
  return { address: account.address, sign };
}

const CALL = ["eth_call", { to: LOGGER }, "latest"];
const logsOf = (from, to) => ["eth_getLogs", { address: LOGGER, fromBlock: toHex(from), toBlock: toHex(to) }];

test("a throttle refuses a whole request or single calls, and only of its methods", async () => {
  const rpc = await through({ throttle: { calls: 2, seconds: 3600, methods: ["eth_call"], as: 429 } });
  assert.equal((await rpc.batch(CALL, CALL, CALL)).status, 429);
  assert.equal((await rpc.batch(CALL, ["eth_chainId"], CALL)).status, 200);
  assert.equal((await rpc.ask(...CALL)).status, 429);
  assert.equal((await rpc.ask("eth_chainId")).result, "0x2105");
  assert.deepEqual([rpc.requests, rpc.calls.length, rpc.calls.filter(({ refused }) => refused).length], [4, 8, 4]);

  for (const rule of [
    { burst: 2, everySeconds: 0.3 },
    { calls: 2, seconds: 0.3 },
  ]) {
    rpc.switches.throttle = { ...rule, as: -32016 };
    const { body } = await rpc.batch(CALL, CALL, ["eth_chainId"]);
    assert.deepEqual(
      body.map(({ error }) => error?.code),
      [undefined, undefined, -32016],
    );
    await until("the allowance to return", async () => (await rpc.ask(...CALL)).result);
  }
});

test("batches, overrides, methods and the whole RPC can be refused", async () => {
  const rpc = await through({ batchLimit: 2, noOverrides: true, noLogs: true, noSha3: true });
  assert.equal((await rpc.batch(CALL, CALL)).body.length, 2);
  assert.equal((await rpc.batch(CALL, CALL, CALL)).body.error.code, -32014);
  assert.equal((await rpc.ask(...CALL, {})).code, -32602);
  assert.equal((await rpc.ask(...logsOf(0, 1))).code, -32011);
  assert.equal((await rpc.ask("web3_sha3", "0x")).code, -32601);
  rpc.switches.batchLimit = 0;
  assert.equal((await rpc.batch(CALL)).body.error.code, -32014);
  assert.equal((await rpc.ask(...CALL)).result, "0x");
  rpc.switches.down = true;
  assert.equal((await rpc.ask(...CALL)).status, 502);
});

test("logs are capped, and the newest are silently absent", async () => {
  const [{ blockNumber: first }, { blockNumber: last }] = [await emitLog(), await emitLog()];
  const rpc = await through({ logRange: 2 });
  assert.equal((await rpc.ask(...logsOf(first, last))).result.length, 2);
  assert.match((await rpc.ask(...logsOf(first - 1n, last))).message, /limited to a 2 range/);
  rpc.switches.logWords = "ankr";
  assert.doesNotMatch((await rpc.ask(...logsOf(first - 1n, last))).message, /\d/);
  rpc.switches = { logResults: 1 };
  assert.equal((await rpc.ask(...logsOf(first, last))).code, -32005);
  rpc.switches = { logLag: 1 };
  assert.deepEqual(
    (await rpc.ask(...logsOf(first, last))).result.map((log) => BigInt(log.blockNumber)),
    [first],
  );
});

test("old blocks are pruned as each client does it", async () => {
  const { blockNumber: old, transactionHash } = await emitLog();
  await chain.mine({ blocks: 5 });
  const reads = [
    ["eth_getCode", LOGGER, toHex(old)],
    ["eth_getBlockByNumber", toHex(old), false],
    ["eth_getTransactionReceipt", transactionHash],
    logsOf(old, old),
  ];
  const outcome = ({ error, result }) => error?.code ?? (result === null || result.length === 0 ? "none" : "found");
  for (const [pruned, expected] of [
    [{ keep: 5, as: 4444 }, ["found", "found", "found", "found"]],
    [{ keep: 4, as: 4444 }, [-32000, 4444, 4444, 4444]],
    [{ keep: 4, as: -32602 }, [-32602, -32602, -32602, -32602]],
    [{ keep: 4, as: "trie" }, [-32000, "found", "found", "found"]],
    [{ keep: 4, as: "empty" }, [-32603, "found", "none", "none"]],
  ]) {
    assert.deepEqual((await (await through({ pruned })).batch(...reads)).body.map(outcome), expected);
  }
});

test("a node that is behind lacks the newest block until it catches up", async () => {
  const [rpc, payee] = [await through({ behind: { blocks: 1, seconds: 3600 } }), newAddress()];
  const { blockNumber, transactionHash } = await chain.sendAsStranger({ target: payee, value: 1n, data: "0x" });
  assert.equal((await rpc.ask("eth_blockNumber")).result, toHex(blockNumber - 1n));
  assert.equal((await rpc.ask("eth_getBalance", payee, "pending")).result, "0x0");
  assert.equal((await rpc.ask("eth_getBalance", payee, toHex(blockNumber))).message, "header not found");
  assert.equal((await rpc.ask("eth_getTransactionReceipt", transactionHash)).result, null);
  assert.equal((await rpc.ask(...logsOf(blockNumber, blockNumber))).code, -32602);

  rpc.switches.behind.every = 2;
  const { body } = await rpc.batch(["eth_getBalance", payee, "latest"], ["eth_getBalance", payee, "latest"]);
  assert.deepEqual(body.map(({ result }) => result).sort(), ["0x0", "0x1"]);
  rpc.switches.behind = { blocks: 1, seconds: 0.1 };
  await until("the node to catch up", async () => (await rpc.ask("eth_getTransactionReceipt", transactionHash)).result);
});

test("a sender's nonce is stale, and its next transaction must wait", async () => {
  const [rpc, sender] = [
    await through({ staleNonce: { seconds: 3600 }, oneInFlight: { seconds: 3600 } }),
    await newSender(),
  ];
  await chain.receiptOf((await rpc.ask("eth_sendRawTransaction", await sender.sign(0))).result);
  assert.equal((await rpc.ask("eth_getTransactionCount", sender.address, "pending")).result, "0x0");
  const legacy = await sender.sign(1, { gasPrice: 10n ** 10n });
  assert.match((await rpc.ask("eth_sendRawTransaction", legacy)).message, /^in-flight transaction limit/);
  assert.ok((await rpc.ask("eth_sendRawTransaction", await (await newSender()).sign(0))).result);

  rpc.switches = { staleNonce: { seconds: 0 }, oneInFlight: { seconds: 0 } };
  await chain.receiptOf((await rpc.ask("eth_sendRawTransaction", legacy)).result);
  assert.equal((await rpc.ask("eth_getTransactionCount", sender.address, "latest")).result, "0x2");
});

test("pending can mean latest", async (t) => {
  const [rpc, sender] = [await through({}), await newSender()];
  await chain.setAutomine(false);
  t.after(() => chain.setAutomine(true).then(() => chain.mine({ blocks: 1 })));
  await rpc.ask("eth_sendRawTransaction", await sender.sign(0));
  assert.equal((await rpc.ask("eth_getTransactionCount", sender.address, "pending")).result, "0x1");
  rpc.switches.noPending = true;
  assert.equal((await rpc.ask("eth_getTransactionCount", sender.address, "pending")).result, "0x0");
});

test("new state is dear, and only regular gas is capped", async () => {
  const [rpc, sender] = [await through({ dearGas: true }), await newSender()];
  const estimate = (call, ...rest) => rpc.ask("eth_estimateGas", { from: sender.address, ...call }, ...rest);
  const gasFor = async (...args) => Number((await estimate(...args)).result);
  assert.equal(await gasFor({ to: (await newSender()).address, value: "0x1" }), 21_000);
  assert.equal(await gasFor({ to: newAddress(), value: "0x1" }), 204_600);
  const fees = { maxFeePerGas: 10n ** 10n };
  const short = await sender.sign(0, { ...fees, to: newAddress(), value: 1n });
  assert.match((await rpc.ask("eth_sendRawTransaction", short)).message, /gas too low/);

  const { bytecode } = JSON.parse(readFileSync(`${root}/contracts/releases/v1/Resolver.json`));
  const deployment = { to: CREATE2_DEPLOYER, data: concat([zeroHash, bytecode]) };
  const [dear, today] = [await gasFor(deployment), Number(await chain.estimateGas(deployment))];
  assert.ok(dear > 6.5 * today && dear < 7.5 * today && dear > 2 ** 24, `${dear} against ${today}`);
  const { result: hash } = await rpc.ask(
    "eth_sendRawTransaction",
    await sender.sign(0, { ...fees, ...deployment, gas: 50_000_000n }),
  );
  assert.equal((await chain.receiptOf(hash)).status, "success");

  const slots = Array.from({ length: 1_500 }, (_, slot) => [
    toHex(slot + 1, { size: 32 }),
    toHex(2 ** 40, { size: 32 }),
  ]);
  const filled = { [WRITER]: { stateDiff: Object.fromEntries(slots) } };
  const rewrite = (count) => [{ to: WRITER, data: toHex(count, { size: 32 }) }, "latest", filled];
  assert.equal(Math.round(((await gasFor(...rewrite(200))) - (await gasFor(...rewrite(100)))) / 10_000), 122);
  assert.equal((await estimate(...rewrite(1_500))).message, "gas required exceeds allowance (16777216)");
});

test("with every switch on, a chain that makes a block every 200 ms still takes a payment", async () => {
  const fast = await bareChain(8453, { blockTime: 0.2 });
  const [rpc, account] = [await roughProxy(fast.rpcUrl, ROUGH), privateKeyToAccount(generatePrivateKey())];
  await fast.setBalance({ address: account.address, value: eth("1") });
  const signed = await account.signTransaction({ chainId: 8453, to: LOGGER, gas: 21_000n, maxFeePerGas: 10n ** 10n });
  const client = connect(rpc.url);
  const hash = await client.sendRawTransaction({ serializedTransaction: signed });
  const receipt = await until("the receipt", () =>
    client.request({ method: "eth_getTransactionReceipt", params: [hash] }),
  );
  assert.equal(receipt.status, "0x1");
  await until("empty blocks", async () => (await fast.getBlockNumber()) > BigInt(receipt.blockNumber) + 1n);
});
