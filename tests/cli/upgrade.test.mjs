// The agents that release 0.1.0 made move to the newest contracts, on a chain that has never had those.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { placeGuardian } from "../releases/world.mjs";
import { installAgent, OVER_A_LIMIT } from "../support/agent.mjs";
import { bareChain, eth, sendEth } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { root } from "../support/paths.mjs";

const release = join(root, "tests/releases/0.1.0");
const { began, transactions } = JSON.parse(readFileSync(join(release, "chain.json"), "utf8"));
const ledger = await emulatedWallet("ledger");
// On a port of its own, since the fixture's may be in use by the test of releases.
const chain = await bareChain(11155111, { timestamp: began });
await chain.setBalance({ address: ledger.address, value: eth("10") });
for (const { at, signed } of transactions) {
  await chain.setNextBlockTimestamp({ timestamp: BigInt(at) });
  await chain.receiptOf(await chain.sendRawTransaction({ serializedTransaction: signed }));
}
await chain.request({ method: "evm_setTime", params: [Math.max(Math.ceil(Date.now() / 1000), transactions.at(-1).at + 1)] });
await chain.mine({ blocks: 1 });

const owner = await newOwner(ledger.env);
cpSync(join(release, "data"), owner.dataDir, { recursive: true });
placeGuardian(owner);
await owner.ok(["network", "set", "own", "--rpc-url", chain.rpcUrl]);
mkdirSync(owner.home.path("new"));
const upgradeAll = ["upgrade", "--all", "--out", "new"];
const pay = (amount) => sendEth(PAYEE, eth(amount));

test("the status and the doctor say who should move, and an unfinished order comes first", async () => {
  assert.deepEqual((await owner.ok(["status"])).upgrades.map(({ agent }) => agent), ["payer", "frozen"]);
  assert.match((await owner.raw(["status", "payer"])).stdout, /On version 1 of the contracts: payer\. Run `aegis-owner upgrade`/);
  assert.match((await owner.raw(["doctor", "payer"])).stdout, /version 1 of the contracts/);
  assert.equal((await owner.refused(["upgrade", "--all", "--out", "one.zip"])).code, "destination_no_folder");
  assert.equal((await owner.refused(upgradeAll)).code, "unfinished_order");
  await owner.ok(["resume"]);
});

test("they move with their money, usage and history, though the app is killed as the move is sent", async () => {
  const before = await owner.status("payer");
  const dying = owner.start(upgradeAll);
  const sent = () => dying.output.stderr.split("Sending 0x").length - 1;
  const planned = () => dying.output.stderr.match(/First use: deploy|The guardian relays|to the guardian, which/g)?.length;
  await dying.until("the move is sent", () => sent() > 0 && sent() >= planned());
  await dying.stop("SIGKILL");
  const { handoffs } = await owner.ok(upgradeAll);
  assert.deepEqual(handoffs.map(({ agent }) => agent), ["payer", "frozen"]);

  const { agents, upgrades, guardians } = await owner.ok(["status"]);
  const [after, frozen] = agents;
  assert.deepEqual([after.state, frozen.state, upgrades, guardians[0].canFreeze], ["active", "frozen", [], true]);
  assert.notEqual(after.account, before.account);
  for (const kept of ["signer", "summary", "note", "tripwires", "list"]) assert.deepEqual(after[kept], before[kept], kept);
  assert.equal(after.assets[0].quota.leftInTotal.text, "1.99 ETH");
  const balances = await Promise.all([before, after, frozen].map(({ account }) => chain.balanceOf(account)));
  assert.deepEqual(balances, [0n, eth("1.25"), eth("1")]);

  const agent = await installAgent(handoffs[0].path);
  await agent.does(pay("0.02"));
  assert.equal(await agent.isDenied(pay("0.11")), OVER_A_LIMIT);
  const { rows, gaps } = await owner.ok(["activity", "payer", "--kind", "action"]);
  assert.deepEqual([rows.map(({ amounts }) => amounts[0].number), gaps], [["0.02", "0.01"], []]);

  assert.equal((await owner.ok(["freeze", "--all"])).confirmations, 0);
  await agent.isDenied(pay("0.01"));
});

test("a new computer finds the successors", async () => {
  const fresh = await newOwner();
  await fresh.ok(["network", "add", "own", "--rpc-url", chain.rpcUrl]);
  const accounts = ({ agents }) => agents.map(({ account }) => account);
  const found = await fresh.ok(["recover", "--network", "own", "--owner", ledger.address]);
  assert.deepEqual(accounts(found), accounts(await owner.ok(["status"])));
});
