// A stop is a standing intent: joined with others, pursued across restarts, and never more than was asked for.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, test } from "node:test";

import { decodeFunctionData, encodeFunctionData, parseGwei } from "viem";

import { bareChain, eth, newAddress } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { createAccounts, guardedFleet, hubAbi, statusOf } from "../support/fleet.mjs";
import { newOwner, payerPolicy } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { roughProxy } from "../support/rough.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain } = practice;
const accounts = [];
for (const name of ["a", "b"]) accounts.push((await owner.ok(owner.setupArgs(name, { fund: [] }))).agent.account);
const guardian = await owner.guardian();
const hub = await chain.read(accounts[0], "hub() returns (address)");

const frozen = (on = chain, those = accounts) => Promise.all(those.map(async (account) => (await statusOf(on, account)).frozen));
const standing = async () => (await owner.ok(["status"])).standingStops;
const stopFiles = () => readdirSync(join(owner.dataDir, "stops")).filter((name) => name.endsWith(".stop"));

/** Runs `work` while neither the guardian nor the wallet can pay. */
async function penniless(work) {
  const balance = await chain.balanceOf(practice.owner);
  for (const address of [guardian, practice.owner]) await chain.setBalance({ address, value: 0n });
  await work();
  await chain.setBalance({ address: practice.owner, value: balance });
}

afterEach(async () => {
  await chain.setAutomine(true);
  await chain.setBalance({ address: guardian, value: eth("1") });
  await chain.mine({ blocks: 1 });
  if ((await frozen()).includes(true)) await owner.ok(["unfreeze", "a", "b"]);
  assert.deepEqual([await standing(), await frozen()], [[], [false, false]]);
});

test("a second stop joins one that waits, and doesn't take its place", async () => {
  await chain.setAutomine(false);
  await owner.exits(3, ["freeze", "--all", "--wait", "1"]);
  await owner.exits(3, ["freeze", "b", "--wait", "1"]);
  assert.equal((await chain.waiting()).length, 1);
  await chain.mine({ blocks: 1 });
  assert.deepEqual(await frozen(), [true, true]);
});

test("with the guardian drained, a stop by name refills it by a plain transfer, and stops that agent alone", async () => {
  await chain.setBalance({ address: guardian, value: 0n });
  const { confirmations, transactions } = await owner.ok(["freeze", "a"]);
  assert.deepEqual([confirmations, await frozen()], [1, [true, false]]);
  const { to, input } = await chain.getTransaction({ hash: transactions[0] });
  assert.deepEqual([to, input], [guardian.toLowerCase(), "0x"]);
});

test("with no guardian named, the wallet's stop by name is a call that names that agent alone", async () => {
  const asOwner = ["--network", "practice", "--wallet", "practice"];
  await owner.ok(["guardian", "remove", guardian, ...asOwner]);
  const { transactions } = await owner.ok(["freeze", "a"]);
  const { input } = await chain.getTransaction({ hash: transactions[0] });
  assert.deepEqual(decodeFunctionData({ abi: hubAbi, data: input }).args, [practice.owner, [accounts[0]]]);
  assert.deepEqual(await frozen(), [true, false]);
  await owner.ok(["guardian", "add", ...asOwner]);
});

test("a stop that nobody could pay for stands, and the next command to run sends it", async () => {
  await penniless(async () => {
    assert.match((await owner.refused(["freeze", "a"])).message, /may still be running.*The stop stands/);
    const [{ agents, problem }] = await standing();
    assert.deepEqual(agents, ["a"]);
    assert.match(problem, /too little gas/);
  });
  await owner.ok(["guardian", "fund", "--network", "practice", "--wallet", "practice"]);
  assert.deepEqual(await frozen(), [true, false]);
});

test("the owner's unfreezing calls it off, and an agent set up since is no part of it", async () => {
  await penniless(() => owner.refused(["freeze", "--all"]));
  await owner.ok(["unfreeze", "a"]);
  const { account } = (await owner.ok(owner.setupArgs("later", { fund: [] }))).agent;
  assert.deepEqual(await frozen(chain, [...accounts, account]), [false, true, false]);
  await owner.ok(["revoke", "later"]);
});

test("so does a rotation, but not one that stays frozen", async () => {
  await penniless(() => owner.refused(["freeze", "a", "b"]));
  await owner.ok(["rotate", "a", "--out", owner.home.path("a2.zip")]);
  await owner.ok(["rotate", "b", "--out", owner.home.path("b2.zip"), "--stay-frozen"]);
  await owner.ok(["guardian", "fund", "--network", "practice", "--wallet", "practice"]);
  assert.deepEqual(await frozen(), [false, true]);
});

test("a stop that a reorg drops is sent again by a watch with no tripwires, and is let go once it is final", async () => {
  const watch = owner.start(["watch", "--every", "1"]);
  await watch.printed(/watching/);
  const id = await chain.snapshot();
  await owner.ok(["freeze", "a"]);
  await chain.revert({ id });
  await chain.mine({ blocks: 3 });
  await watch.printed(/a is running again.*a is frozen again/s);
  assert.deepEqual(await frozen(), [true, false]);
  await watch.stop();

  await chain.mine({ blocks: 70 });
  const next = owner.start(["watch", "--every", "1"]);
  await next.until("the stop to be final", () => stopFiles().length === 0);
  await next.stop();
});

test("status notices such a reorg too, but not an unfreezing from another computer", async () => {
  const id = await chain.snapshot();
  await owner.ok(["freeze", "a"]);
  await chain.revert({ id });
  await chain.mine({ blocks: 3 });
  assert.equal((await owner.status("a")).state, "frozen");

  const { version } = await statusOf(chain, accounts[0]);
  await chain.impersonateAccount({ address: practice.owner });
  const order = { address: hub, abi: hubAbi, functionName: "unfreeze", args: [[{ account: accounts[0], version }]] };
  await chain.receiptOf(await chain.writeContract({ ...order, account: practice.owner, chain: null }));
  assert.deepEqual([(await owner.status("a")).state, stopFiles()], ["active", []]);
});

test("with the journal and the roster emptied, the chain is asked; with no owner known either, it fails loudly", async () => {
  const [roster, marks] = [join(owner.dataDir, "roster.json"), join(owner.dataDir, "owners")];
  const [saved, putBack] = [readFileSync(roster), owner.setJournalAside()];
  for (const file of [roster, join(owner.dataDir, "journal.sqlite")]) writeFileSync(file, "");
  try {
    renameSync(marks, `${marks}-aside`);
    assert.equal((await owner.refused(["freeze", "--all"])).code, "no_roster");
    renameSync(`${marks}-aside`, marks);
    // This writes the roster afresh.
    await owner.ok(["wallet", "add", "practice"]);
    const { stops, stillRunning } = await owner.ok(["freeze", "--all"]);
    assert.ok(accounts.every((account) => stops[0].agents.some((agent) => agent.account === account)));
    assert.deepEqual([stillRunning, await frozen()], [[], [true, true]]);
  } finally {
    writeFileSync(roster, saved);
    putBack();
  }
});

test("a network that hangs holds up neither the news of another, nor the wallet's stop there", async () => {
  const other = await bareChain(31001);
  const hanging = await rpcProxy(other.rpcUrl);
  await guardedFleet(owner, other, { network: "hung", count: 1, rpcUrl: hanging.url });
  const held = [];
  hanging.on.any = (_, forward) => new Promise((resolve) => held.push(() => resolve(forward())));
  await chain.setBalance({ address: guardian, value: 0n });
  const stop = owner.start(["freeze", "--all"]);
  await stop.until("the wallet's stop", () => /Practice: 3 of 3 stopped/.test(stop.output.stderr));
  assert.doesNotMatch(stop.output.stderr, /hung:/);
  hanging.on = {};
  held.forEach((answer) => answer());
  assert.equal((await stop.ended).status, 0);
});

test("a stop whose answer never comes isn't taken for a thief's, and one that keeps failing isn't paid for again", async () => {
  const [watcher, far] = [await newOwner(), await bareChain(31003)];
  const rpc = await rpcProxy(far.rpcUrl);
  const fleet = await guardedFleet(watcher, far, { network: "far", count: 1, rpcUrl: rpc.url });
  rpc.on.eth_sendRawTransaction = (_, forward) => forward().then(() => new Promise(() => {}));
  await watcher.ok(["freeze", "--all", "--wait", "1"]);
  rpc.on = {};
  assert.equal((await watcher.ok(["status"])).guardians[0].suspicion, null);

  const [record] = await far.readContract({ address: fleet.hub, abi: hubAbi, functionName: "ownerState", args: [fleet.holder] });
  const dismissal = encodeFunctionData({ abi: hubAbi, functionName: "setGuardians", args: [record.guardiansVersion, []] });
  await far.sendAsStranger({ target: fleet.hub, value: 0n, data: dismissal }, fleet.holder);
  rpc.on.eth_estimateGas = () => ({ error: { code: -32000, message: "busy" } });
  await watcher.ok(["freeze", "--all"]);
  const paidFor = await far.nonceOf(fleet.guardian);
  await watcher.ok(["status"]);
  assert.equal(await far.nonceOf(fleet.guardian), paidFor);
});

test("three owners' agents stop in one block, each owner's by one transaction", async () => {
  const [watcher, far] = [await newOwner(), await bareChain(31002)];
  const rpc = await roughProxy(far.rpcUrl);
  const fleet = await guardedFleet(watcher, far, { network: "far", count: 2, rpcUrl: rpc.url });
  const all = [...fleet.accounts];
  for (const holder of [newAddress(), newAddress()]) {
    all.push(...(await createAccounts(far, { hub: fleet.hub, owner: holder, guardian: fleet.guardian, count: 2 })));
    await watcher.ok(["recover", "--network", "far", "--owner", holder]);
  }
  await far.setAutomine(false);
  rpc.calls = [];
  const stop = watcher.start(["freeze", "--all"]);
  await until("three transactions", async () => (await far.waiting()).length === 3);
  const before = rpc.calls.slice(0, rpc.calls.findLastIndex(({ method }) => method === "eth_sendRawTransaction"));
  assert.equal(before.filter(({ method }) => method === "eth_getBalance").length, 1, "one look serves all three");
  await far.mine({ blocks: 1 });
  assert.deepEqual(await frozen(far, all), Array(6).fill(true));
  assert.equal((await stop.ended).status, 0);
  assert.equal((await watcher.ok(["guardian", "status"])).guardians[0].suspicion, null);
});

test("on a rollup, the guardian of twelve agents stops them at 100 times the fee, with only its reserve", async (t) => {
  const [rollup, trezor] = await Promise.all([bareChain(84532), emulatedWallet("trezor")]);
  t.after(() => trezor.stop());
  await rollup.setCode({ address: "0x420000000000000000000000000000000000000F", bytecode: "0x60205ff3" });
  await rollup.setBalance({ address: trezor.address, value: eth("100") });
  const firm = await newOwner(trezor.env);
  await firm.ok(["network", "add", "rollup", "--rpc-url", rollup.rpcUrl]);
  const policy = payerPolicy({ limit: { asset: "native", maxPerTx: "1 ETH", maxDaily: "1 ETH" } });
  const { agent } = await firm.ok(firm.setupArgs("first", { network: "rollup", wallet: "trezor", policy, fund: [] }));
  const fleet = { hub: await rollup.read(agent.account, "hub() returns (address)"), guardian: await firm.guardian("rollup") };
  const twelve = await createAccounts(rollup, { ...fleet, owner: trezor.address, count: 11 });
  await firm.ok(["recover", "--network", "rollup", "--owner", trezor.address]);

  const feeIs = (gwei) => rollup.setNextBlockBaseFeePerGas({ baseFeePerGas: parseGwei(gwei) }).then(() => rollup.mine({ blocks: 1 }));
  const report = async () => (await firm.ok(["guardian", "status"])).guardians[0];
  await feeIs("10");
  await rollup.setBalance({ address: fleet.guardian, value: BigInt((await report()).reserve.units) });
  assert.ok((await report()).covers >= 100);
  await feeIs("1000");
  assert.equal((await firm.ok(["freeze", "--all"])).confirmations, 0);
  assert.deepEqual(await frozen(rollup, twelve), Array(12).fill(true));
});
