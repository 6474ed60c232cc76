// The main job in the window, with every way in which a public RPC differs from anvil at once.
import assert from "node:assert/strict";
import { test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { transfer, usdc } from "../support/chain.mjs";
import { statusOf } from "../support/fleet.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { patiently, roughNetwork } from "../support/rough-job.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describePayer, finish, finishSetup, nameAgent } from "./support/steps.mjs";

const { chain, ledger, rpcs } = await roughNetwork();
const owner = await newOwner();
// Before the window opens, so that it never asks the preset's own RPCs.
await owner.ok(["network", "set", "sepolia", ...rpcs.flatMap(({ url }) => ["--rpc-url", url])]);
const app = await (await newDesktop(owner)).openApp(ledger.env);
let agent;

test("the wizard says what the RPCs can't do", async () => {
  await app.click("Set up an agent");
  await app.click("Ledger");
  await app.click("Connect Ledger");
  await app.click("Sepolia");
  await app.see("Sepolia via", "You are the first to use this network");
  await app.click(/\d+ shortcomings/.exec(await app.text())[0]);
  await app.see("doesn't offer web3_sha3");
});

test("the contracts are deployed, an agent is set up in words with USDC, and its handoff is saved", async () => {
  await nameAgent(app, "Payer");
  await describePayer(app);
  await app.see("First use", /You confirm\s+4 times/);
  agent = await installAgent(await finishSetup(app, "Ledger"));
  await app.part("Payer").see("Active", "100 USDC");
});

test("the released command pays, and the owner sees the payment", async () => {
  await patiently(() => agent.does(transfer(chain.USDC, PAYEE, usdc("7"))));
  await app.part("Payer").click("Spending and health");
  await app.see("Paid 7 USDC to", "7 USDC in 30 days");
  await app.click("Back");
});

test("a wait for the RPC is shown, and Stop all doesn't share it", async () => {
  const throttles = rpcs.map(({ switches }) => switches.throttle);
  for (const { switches } of rpcs) switches.throttle = { ...switches.throttle, calls: 0 };
  await app.refreshUntil(/Waiting for the RPC at 127\.0\.0\.1:\d+, which is limiting requests\./);
  const approvals = await ledger.approvals();
  await app.click("Stop all");
  await app.dialog.see("Every agent is stopped");
  assert.deepEqual([(await statusOf(chain, agent.account)).frozen, await ledger.approvals()], [true, approvals]);

  rpcs.forEach(({ switches }, index) => (switches.throttle = throttles[index]));
  await app.dialog.click("Close");
  await app.part("Payer").see("Frozen");
});

test("everything comes back", async () => {
  await app.part("Payer").click("Revoke");
  await app.click("Review");
  await finish(app, "Ledger");
  await app.part("Payer").see("Revoked");
  assert.equal(await chain.balanceOf(ledger.address, chain.USDC), usdc("993"));
  assert.doesNotMatch(await app.text(), /Waiting for the RPC/);
});
