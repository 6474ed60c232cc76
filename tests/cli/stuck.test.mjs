import assert from "node:assert/strict";
import { afterEach, beforeEach, test } from "node:test";

import { keccak256, toHex } from "viem";

import { eth, usdc } from "../support/chain.mjs";
import { newOwner, payerPolicy } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const proxy = await rpcProxy(practice.rpcUrl);
await owner.ok(["network", "set", "practice", "--rpc-url", proxy.url]);
const { account } = (await owner.ok(owner.setupArgs("payer", { fund: [] }))).agent;

const FUND = ["fund", "payer", "5 USDC"];
let before;
const received = async () => (await chain.balanceOf(account, tokens.USDC)) - before;

beforeEach(async () => {
  before = await chain.balanceOf(account, tokens.USDC);
});
afterEach(async () => {
  proxy.on = {};
  await chain.setAutomine(true);
  assert.deepEqual((await owner.ok(["status"])).openOrders, []);
});

/** Gives an order whose transaction then waits, and returns that. */
async function stuck(order = FUND) {
  await chain.setAutomine(false);
  const { transactions } = await owner.exits(3, [...order, "--wait", "1"]);
  return chain.getTransaction({ hash: transactions[0] });
}

/** Runs `resume` with a flag, and mines its replacement for `old`. */
async function replace(old, flag) {
  const command = owner.start(["resume", flag]);
  await command.until("a replacement", async () => (await chain.waiting()).some(({ hash }) => hash !== old.hash));
  await chain.mine({ blocks: 1 });
  const { status, stdout } = await command.ended;
  assert.equal(status, 0, stdout);
  const outcome = JSON.parse(stdout);
  const mined = await chain.getTransaction({ hash: outcome.transactions[0] });
  assert.equal(mined.nonce, old.nonce);
  assert.ok(mined.maxFeePerGas > old.maxFeePerGas);
  return outcome;
}

test("a stuck transaction is sped up, and meanwhile holds back other orders", async () => {
  const old = await stuck();
  assert.equal((await owner.refused(["fund", "payer", "6 USDC"])).code, "unfinished_order");
  assert.equal((await owner.refused(["resume", "--discard"])).code, "in_flight");
  assert.equal((await replace(old, "--speed-up")).confirmations, 1);
  assert.equal(await received(), usdc("5"));
});

test("an order can't be discarded while the transaction that a refused speed-up was for still waits", async () => {
  await stuck();
  proxy.on.eth_sendRawTransaction = () => ({ error: { code: -32000, message: "insufficient funds" } });
  await owner.refused(["resume", "--speed-up"]);
  assert.equal((await owner.refused(["resume", "--discard"])).code, "in_flight");
  await chain.mine({ blocks: 1 });
  await owner.ok(["resume"]);
  assert.equal(await received(), usdc("5"));
});

test("an order that has sent its coin isn't paid again by signing it the other way", async () => {
  const [order, guardian] = [["fund", "payer", "--deposit", "0.5 ETH"], await owner.guardian()];
  proxy.on.eth_sendRawTransaction = async (_, forward) => {
    await chain.setBalance({ address: guardian, value: 1n });
    return forward();
  };
  assert.equal((await owner.refused([...order, "--signing", "readable"])).code, "guardian_low");
  proxy.on = {};
  await chain.setBalance({ address: guardian, value: eth("1") });
  assert.equal((await owner.ok([...order, "--signing", "direct"])).confirmations, 0);
  assert.deepEqual([await chain.balanceOf(account), await chain.depositOf(account)], [0n, eth("0.5")]);
});

test("a stuck relay is sped up with no confirmation", async () => {
  const policy = owner.file(payerPolicy({ limit: { maxPerTx: "4 USDC" } }));
  const old = await stuck(["limits", "payer", "--policy", policy, "--signing", "readable"]);
  assert.equal((await replace(old, "--speed-up")).confirmations, 0);
  assert.match((await owner.status("payer")).summary, /up to 4 USDC/);
});

test("a stuck transaction is cancelled, with the rest of its order", async () => {
  const coin = await chain.balanceOf(account);
  assert.equal((await replace(await stuck([...FUND, "1 ETH"]), "--cancel")).cancelled, true);
  assert.deepEqual([await received(), await chain.balanceOf(account)], [0n, coin]);
});

test("if the original is mined ahead of its cancellation, the owner is told", async () => {
  await stuck();
  proxy.on.eth_sendRawTransaction = async (_, forward) => {
    await chain.mine({ blocks: 1 });
    return forward();
  };
  assert.equal((await owner.refused(["resume", "--cancel"])).code, "too_late");
  assert.equal(await received(), usdc("5"));
  await owner.ok(["resume"]);
});

test("a dropped transaction is sent again, with no new signature", async () => {
  const { hash } = await stuck();
  await chain.dropTransaction({ hash });
  await chain.setAutomine(true);
  const { confirmations, transactions } = await owner.ok(["resume"]);
  assert.deepEqual([confirmations, transactions, await received()], [0, [hash], usdc("5")]);
});

test("a nonce that another wallet app used ends the order, which isn't repeated unasked", async () => {
  const { hash, nonce } = await stuck();
  await chain.dropTransaction({ hash });
  await chain.setAutomine(true);
  await chain.impersonateAccount({ address: practice.owner });
  const other = { from: practice.owner, to: practice.owner, value: toHex(eth("1")), nonce: toHex(nonce) };
  await chain.request({ method: "eth_sendTransaction", params: [other] });

  assert.equal((await owner.refused(["resume"])).code, "replaced");
  assert.equal(await received(), 0n);
  await owner.ok(FUND);
  assert.equal(await received(), usdc("5"));
});

test("a broadcast whose reply is lost is found on the chain, and paid once", async () => {
  const sent = new Set();
  proxy.on.eth_sendRawTransaction = async ({ params: [raw] }, forward) => {
    sent.add(keccak256(raw));
    await forward();
    throw new Error("lost");
  };
  assert.deepEqual((await owner.ok(FUND)).transactions, [...sent]);
  assert.equal(await received(), usdc("5"));
});

test("a revocation that a reorg undid shows as undone, and is sent again", async () => {
  const id = await chain.snapshot();
  const { transactions } = await owner.ok(["revoke", "payer"]);
  await chain.revert({ id });
  // The chain goes on without it.
  await chain.mine({ blocks: 3 });

  const { agents, openOrders } = await owner.ok(["status"]);
  assert.deepEqual([agents[0].state, openOrders.map(({ title }) => title)], ["active", ["Revoke payer"]]);
  const again = await owner.ok(["resume"]);
  assert.deepEqual([again.confirmations, again.transactions], [0, transactions]);
  assert.equal((await owner.status("payer")).state, "revoked");
});
