// The main job, with every way in which a public RPC differs from anvil at once.
import assert from "node:assert/strict";
import { test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { transfer, usdc } from "../support/chain.mjs";
import { statusOf } from "../support/fleet.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { patiently, roughNetwork } from "../support/rough-job.mjs";

const { chain, ledger, rpcs } = await roughNetwork();
const owner = await newOwner(ledger.env);
await owner.ok(["network", "set", "sepolia", ...rpcs.flatMap(({ url }) => ["--rpc-url", url])]);
const pay = transfer(chain.USDC, PAYEE, usdc("7"));
let agent;

test("the contracts are deployed, and an agent is set up in words, with USDC", async () => {
  const setup = await owner.ok(owner.setupArgs("payer", { network: "sepolia", wallet: "ledger" }));
  assert.deepEqual([setup.agent.state, setup.agent.assets[0].balance.text], ["active", "100 USDC"]);
  assert.deepEqual([setup.confirmations, await ledger.approvals()], [5, 6]);
  agent = await installAgent(setup.handoffs[0].path);
});

test("the released command pays, and the owner sees the payment", async () => {
  const { transactionHash } = await patiently(() => agent.does(pay));
  const [row] = await until("the payment", async () => {
    const rows = await owner.activity("--kind", "action");
    return rows.length > 0 && rows;
  });
  assert.deepEqual([row.text, row.party.address, row.transaction], ["Paid 7 USDC to", PAYEE, transactionHash]);
});

test("the agent is stopped with no device", async () => {
  const { stops, confirmations } = await owner.ok(["freeze", "--all"], { AEGIS_OWNER_LEDGER_EMULATOR: undefined });
  assert.deepEqual([confirmations, stops[0].agents[0].stopped, await ledger.approvals()], [0, true, 6]);
  assert.equal((await statusOf(chain, agent.account)).frozen, true);
});

test("everything comes back", async () => {
  await owner.ok(["revoke", "payer", "--withdraw"]);
  assert.equal(await chain.balanceOf(ledger.address, chain.USDC), usdc("993"));
  const { agents, openOrders, guardians } = await owner.ok(["status"]);
  assert.deepEqual([agents[0].state, openOrders, guardians[0].suspicion], ["revoked", [], null]);
});
