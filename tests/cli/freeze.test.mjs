import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, test } from "node:test";

import { decodeFunctionData, parseGwei, parseTransaction } from "viem";

import { NOT_PERMITTED } from "../support/agent.mjs";
import { bareChain, eth, newAddress, sendEth, transfer, usdc } from "../support/chain.mjs";
import { createAccounts, guardedFleet, hubAbi, statusOf, stopsOf } from "../support/fleet.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { cliProgram } from "../support/paths.mjs";
import { run, until } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const proxy = await rpcProxy(practice.rpcUrl);
await owner.ok(["network", "set", "practice", "--rpc-url", proxy.url]);
const first = await owner.hire("first");
await owner.ok(owner.setupArgs("second", { fund: [] }));
const guardian = await owner.guardian();
const hub = await chain.read(first.account, "hub() returns (address)");
const asOwner = ["--network", "practice", "--wallet", "practice"];

const states = async () => (await owner.ok(["status"])).agents.map(({ state }) => state);
const stopped = ({ stops }) => stops.flatMap(({ agents }) => agents.map((agent) => agent.stopped));

afterEach(async () => {
  proxy.on = {};
  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
  await chain.setBalance({ address: guardian, value: eth("1") });
  if ((await states()).includes("frozen")) await owner.ok(["unfreeze", "first", "second"]);
});

test("a freeze by name stops that agent alone, and unfreezing warns of a leaked key", async () => {
  const pay = transfer(tokens.USDC, PAYEE, usdc("1"));
  assert.equal((await owner.refused(["freeze", "first", "third"])).code, "unknown_agent");
  assert.equal((await owner.ok(["freeze", "first"])).confirmations, 0);
  assert.deepEqual(await states(), ["frozen", "active"]);
  assert.equal(await first.isDenied(pay), NOT_PERMITTED);

  const unagreed = await owner.raw(["unfreeze", "first"]);
  assert.equal(unagreed.status, 1);
  assert.match(unagreed.stderr, /If that key has leaked/);
  await owner.ok(["unfreeze", "first"]);
  await first.does(pay);
});

test("a stop needs no display, keychain, passphrase, terminal or database", async () => {
  const journal = join(owner.dataDir, "journal.sqlite");
  const garbage = Buffer.from("not a database".repeat(1000));
  const putBack = owner.setJournalAside();
  writeFileSync(journal, garbage);
  try {
    assert.equal((await owner.refused(["status"])).code, "journal_unusable");
    // A session of its own has no controlling terminal.
    const options = { env: {}, detached: true };
    const { status, stdout } = await run(cliProgram, ["--data-dir", owner.dataDir, "freeze", "--all"], options);
    assert.equal(status, 0);
    assert.equal(stdout, "first on Practice: stopped\nsecond on Practice: stopped\n");
    assert.deepEqual(readFileSync(journal), garbage);
  } finally {
    putBack();
  }
  assert.deepEqual(await states(), ["frozen", "frozen"]);
});

test("a stop that isn't mined shows no agent as stopped", async () => {
  await chain.setAutomine(false);
  const outcome = await owner.exits(3, ["freeze", "--all", "--wait", "3"]);
  assert.deepEqual(stopped(outcome), [false, false]);
  assert.deepEqual(await states(), ["active", "active"]);
});

test("when fees jump, the stop raises its own until it lands", async () => {
  await chain.setAutomine(false);
  const bids = [];
  proxy.on.eth_sendRawTransaction = async ({ params: [raw] }, forward) => {
    const reply = await forward();
    if (bids.push(parseTransaction(raw)) === 1) await chain.setNextBlockBaseFeePerGas({ baseFeePerGas: parseGwei("50") });
    await chain.mine({ blocks: 1 });
    return reply;
  };
  const outcome = await owner.ok(["freeze", "--all"]);
  assert.deepEqual(stopped(outcome), [true, true]);
  assert.ok(bids[0].maxFeePerGas < parseGwei("50") && bids.at(-1).maxFeePerGas > parseGwei("50"));
  assert.equal(new Set(bids.map(({ nonce }) => nonce)).size, 1);
  await chain.setNextBlockBaseFeePerGas({ baseFeePerGas: parseGwei("0.01") });
});

test("a stop takes the nonce of a waiting relay, whose looser limits then never apply", async () => {
  const looser = owner.file(payerPolicy({ limit: { maxPerTx: "25 USDC" } }));
  await chain.setAutomine(false);
  await owner.exits(3, ["limits", "first", "--policy", looser, "--signing", "readable", "--wait", "1"]);
  const [relay] = await chain.waiting();

  const stop = owner.start(["freeze", "--all"]);
  const [replacement] = await until("the stop to replace the relay", async () => {
    const waiting = await chain.waiting();
    return waiting.length === 1 && waiting[0].hash !== relay.hash && waiting;
  });
  assert.equal(replacement.nonce, relay.nonce);
  assert.equal(decodeFunctionData({ abi: hubAbi, data: replacement.input }).functionName, "freezeAll");
  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
  assert.equal((await stop.ended).status, 0);

  assert.match((await owner.refused(["resume"])).message, /changed or frozen since/);
  await owner.ok(["resume", "--discard"]);
  assert.match((await owner.status("first")).summary, /up to 10 USDC/);
});

test("the guardian's reserve is asked for long before a stop would fail", async () => {
  const status = async () => (await owner.ok(["status"])).guardians[0];
  assert.equal((await status()).low, false);
  await chain.setBalance({ address: guardian, value: BigInt((await status()).reserve.units) / 2n });
  assert.equal((await status()).low, true);
  assert.equal((await owner.ok(["freeze", "--all"])).confirmations, 0);
  await owner.ok(["guardian", "fund", ...asOwner]);
  assert.equal((await status()).low, false);
});

test("with the guardian drained, the stop is the owner's plain transfer of nothing", async () => {
  await chain.setBalance({ address: guardian, value: 0n });
  const outcome = await owner.ok(["freeze", "--all"]);
  assert.deepEqual([outcome.confirmations, stopped(outcome)], [1, [true, true]]);
  const { from, to, value, input } = await chain.getTransaction({ hash: outcome.transactions[0] });
  assert.deepEqual([from, to, value, input], [practice.owner.toLowerCase(), stopsOf(hub).toLowerCase(), 0n, "0x"]);
});

test("the wallet's stop is sent again if no node got it, and outbids a transaction that waits", async () => {
  await chain.setBalance({ address: guardian, value: 0n });
  const sent = [];
  proxy.on.eth_sendRawTransaction = ({ params: [raw] }, forward) => {
    sent.push(parseTransaction(raw).maxFeePerGas);
    if (sent.length === 1) return { error: { code: -32000, message: "replacement transaction underpriced" } };
    return sent.length === 2 ? Promise.reject(new Error("lost on the way")) : forward();
  };
  const outcome = await owner.ok(["freeze", "--all"]);
  assert.deepEqual([outcome.confirmations, stopped(outcome)], [2, [true, true]]);
  assert.ok(sent[1] > 3n * sent[0] && sent[2] === sent[1], String(sent));
});

test("a stop that nodes refuse doesn't raise its fee, and turns to the wallet", async () => {
  const bids = [];
  proxy.on.eth_sendRawTransaction = async ({ params: [raw] }, forward) => {
    const { data, maxFeePerGas } = parseTransaction(raw);
    if (!data) return forward();
    bids.push(maxFeePerGas);
    await chain.mine({ blocks: 1 });
    return { error: { code: -32000, message: "sender is not allowed" } };
  };
  const outcome = await owner.ok(["freeze", "--all"]);
  assert.deepEqual([outcome.confirmations, stopped(outcome)], [1, [true, true]]);
  assert.deepEqual(bids, Array(3).fill(bids[0]));
});

test("a journal that was begun afresh doesn't shrink Stop all", async () => {
  const putBack = owner.setJournalAside();
  try {
    await owner.ok(["wallet", "add", "practice"]);
    assert.deepEqual(await states(), []);
    assert.deepEqual(stopped(await owner.ok(["freeze", "--all"])), [true, true]);
  } finally {
    putBack();
  }
});

test("the stop card names the transfer that any wallet app can make", async () => {
  const out = owner.home.path("card.html");
  await owner.ok(["card", "--out", out]);
  const card = readFileSync(out, "utf8");
  assert.match(card, /<svg/);
  const [from, to] = [...card.matchAll(/<code>(0x\w{40})<\/code>/g)].map(([, address]) => address);
  await chain.sendAsStranger(sendEth(to, 0n), from);
  assert.deepEqual(await states(), ["frozen", "frozen"]);
});

test("guardians are added and removed, and a removed one leaves the stop to the wallet", async () => {
  const named = () => chain.read(stopsOf(hub), "guardiansOf(address) returns (address[])", [practice.owner]);
  const phone = newAddress();
  await owner.ok(["guardian", "add", phone, ...asOwner]);
  await owner.ok(["guardian", "remove", guardian, ...asOwner]);
  assert.deepEqual(await named(), [phone]);
  assert.equal((await owner.ok(["status"])).guardians[0].canFreeze, false);
  assert.equal((await owner.ok(["freeze", "--all"])).confirmations, 1);
  await owner.ok(["guardian", "add", ...asOwner]);
  assert.deepEqual(await named(), [phone, guardian]);
});

test("on several networks", async (t) => {
  const watcher = await newOwner();
  const chains = [await bareChain(31001), await bareChain(31002)];
  const big = await guardedFleet(watcher, chains[0], { network: "big", count: 500 });
  const smallRpc = await rpcProxy(chains[1].rpcUrl);
  const small = await guardedFleet(watcher, chains[1], { network: "small", count: 1, rpcUrl: smallRpc.url });

  await t.test("the guardian's reserve grows with the number of agents", async () => {
    await Promise.all(chains.map((it) => it.setNextBlockBaseFeePerGas({ baseFeePerGas: parseGwei("1") })));
    await Promise.all(chains.map((it) => it.mine({ blocks: 1 })));
    const [many, one] = (await watcher.ok(["guardian", "status"])).guardians.map((it) => BigInt(it.reserve.units));
    assert.ok(many > 10n * one, `${many} for 500 agents, ${one} for one`);
  });

  await t.test("500 agents stop in one transaction, though another network can't be reached", async () => {
    smallRpc.on.any = () => Promise.reject(new Error("down"));
    const { stops, error } = await watcher.exits(1, ["freeze", "--all"]);
    assert.deepEqual(stopped({ stops }), [...Array(500).fill(true), false]);
    assert.match(error.message, new RegExp(`small may still be running.*${small.holder} to ${stopsOf(small.hub)}`));
    assert.equal(await chains[0].nonceOf(big.guardian), 1);
    assert.equal((await statusOf(chains[0], big.accounts.at(-1))).frozen, true);
    smallRpc.on = {};
  });

  await t.test("a stop that fails is no success while an agent made elsewhere runs", async () => {
    const fleet = { hub: big.hub, owner: big.holder, guardian: big.guardian, count: 1 };
    const elsewhere = (await createAccounts(chains[0], fleet)).at(-1);
    await chains[0].setBalance({ address: big.guardian, value: 0n });
    smallRpc.on.any = () => Promise.reject(new Error("down"));
    const { stops } = await watcher.exits(1, ["freeze", "--all"]);
    smallRpc.on = {};
    assert.match(stops[0].problem.message, /too little gas/);
    assert.deepEqual(stops[0].agents.at(-1), { name: elsewhere, account: elsewhere, stopped: false });
  });

  await t.test("a guardian that someone else has sent from is reported, and still stops what it can", async () => {
    await chains[1].sendAsStranger(sendEth(newAddress(), 1n), small.guardian);
    const { guardians } = await watcher.ok(["guardian", "status", "--network", "small"]);
    assert.match(guardians[0].suspicion, /may be stolen/);
    assert.deepEqual(stopped(await watcher.ok(["freeze", "agent-501"])), [true]);
    const later = await watcher.ok(["guardian", "status", "--network", "small"]);
    assert.match(later.guardians[0].suspicion, /may be stolen/);
  });
});
