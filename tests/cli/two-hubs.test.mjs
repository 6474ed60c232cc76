// One data folder with agents on two deployments, whose hubs differ only in their salt.
import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { newAddress, sendEth, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy, VERSION_1 } from "../support/owner.mjs";

const SECOND = `v1-0x${"02".repeat(32)}`;

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
await chain.jumpToHour(6);
owner.makeAgentsOn(VERSION_1);
const old = await owner.hire("old");
owner.makeAgentsOn(VERSION_1, SECOND);
const young = await owner.hire("young");

const asOwner = ["--network", "practice", "--wallet", "practice"];
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
const hubs = await Promise.all([old, young].map(({ account }) => chain.read(account, "hub() returns (address)")));
const states = async () => (await owner.ok(["status"])).agents.map(({ state }) => state);
const unfreeze = () => owner.ok(["unfreeze", "old", "young"]);

test("each agent pays, and status and the activity show both", async () => {
  assert.notEqual(hubs[0], hubs[1]);
  await old.does(pay("3"));
  await young.does(pay("4"));
  const { agents, guardians } = await owner.ok(["status"]);
  const seen = agents.map(({ name, state, assets }) => [name, state, assets[0].quota.spentToday.text]);
  assert.deepEqual(seen, [["old", "active", "3 USDC"], ["young", "active", "4 USDC"]]);
  assert.equal(guardians[0].canFreeze, true);
  const { rows, gaps } = await owner.ok(["activity", "--kind", "action"]);
  assert.deepEqual([rows.map(({ agent }) => agent), gaps], [["young", "old"], []]);
});

test("limits change on the older hub and on the newer, directly and in words", async () => {
  const tighter = owner.file(payerPolicy({ limit: { maxPerTx: "2 USDC" } }));
  await owner.ok(["limits", "old", "--policy", tighter, "--signing", "readable"]);
  await owner.ok(["limits", "young", "--policy", tighter, "--signing", "direct"]);
  for (const agent of [old, young]) assert.ok(await agent.isDenied(pay("3")));
});

test("Stop all needs no database, and freezes both hubs' agents in one block", async () => {
  const putBack = owner.setJournalAside();
  await chain.setAutomine(false);
  const stopping = owner.start(["freeze", "--all"]);
  await stopping.until("both transactions", async () => (await chain.getTxpoolStatus()).pending === 2);
  await chain.mine({ blocks: 1 });
  const { status, stdout } = await stopping.ended;
  await chain.setAutomine(true);
  putBack();
  const { stops } = JSON.parse(stdout);
  assert.deepEqual([status, stops.length, stops[0].agents.map(({ stopped }) => stopped)], [0, 1, [true, true]]);
  assert.deepEqual(await states(), ["frozen", "frozen"]);
  await unfreeze();
  assert.deepEqual(await states(), ["active", "active"]);
});

test("Stop all reaches a hub where this computer lists no agent, and contracts of a later release hold up no other", async () => {
  const file = `${owner.dataDir}/roster.json`;
  const sound = readFileSync(file, "utf8");
  writeFileSync(file, sound.replace(SECOND, SECOND.replace("v1", "v99")));
  const { stops } = await owner.exits(1, ["freeze", "--all"]);
  assert.equal(stops[0].problem.code, "unknown_deployment");
  assert.deepEqual(await states(), ["frozen", "frozen"]);
  writeFileSync(file, sound);
  await unfreeze();
  await owner.ok(["freeze", "old"]);
  await owner.ok(["unfreeze", "old"]);
});

test("a guardian is removed from both hubs by one order, and the wallet then stops both", async () => {
  const [guardian, phone] = [await owner.guardian(), newAddress()];
  await owner.ok(["guardian", "add", phone, ...asOwner, "--signing", "readable"]);
  await owner.ok(["guardian", "remove", guardian, ...asOwner]);
  for (const hub of hubs) assert.deepEqual(await chain.read(hub, "guardiansOf(address) returns (address[])", [practice.owner]), [phone]);
  assert.equal((await owner.ok(["freeze", "--all"])).confirmations, 2);
  assert.deepEqual(await states(), ["frozen", "frozen"]);
  await unfreeze();
});

test("the wallet's second transfer doesn't take the place of a first that still waits", async () => {
  await chain.setAutomine(false);
  await owner.raw(["--json", "--yes", "--wait", "1", "freeze", "--all"]);
  await chain.mine({ blocks: 1 });
  await chain.setAutomine(true);
  assert.deepEqual(await states(), ["frozen", "frozen"]);
  await unfreeze();
});

test("the stop card has a transfer for each hub", async () => {
  const out = owner.home.path("card.html");
  await owner.ok(["card", "--out", out]);
  const addresses = [...readFileSync(out, "utf8").matchAll(/<code>(0x\w{40})<\/code>/g)].map(([, address]) => address);
  assert.deepEqual(addresses, [practice.owner, hubs[0], practice.owner, hubs[1]]);
  await chain.sendAsStranger(sendEth(hubs[1], 0n), practice.owner);
  assert.deepEqual(await states(), ["active", "frozen"]);
});

test("with the records lost, both are found on the chain, and each stays on its own hub", async () => {
  owner.setJournalAside();
  for (const lost of ["roster.json", "owners"]) rmSync(`${owner.dataDir}/${lost}`, { recursive: true });
  const { agents } = await owner.ok(["recover", ...asOwner]);
  assert.deepEqual(agents.map(({ account }) => account), [old.account, young.account]);
  assert.deepEqual(await states(), ["active", "frozen"]);
  const { groups } = JSON.parse(readFileSync(`${owner.dataDir}/roster.json`, "utf8"));
  assert.deepEqual(groups.map(({ deployment }) => deployment === SECOND), [false, true]);
});

test("everything comes back from both, with one confirmation for each hub", async () => {
  assert.equal((await owner.ok(["revoke", "--all", "--withdraw"])).confirmations, 2);
  assert.deepEqual(await states(), ["revoked", "revoked"]);
  for (const { account } of [old, young]) assert.equal(await chain.read(tokens.USDC, "balanceOf(address) returns (uint256)", [account]), 0n);
});
