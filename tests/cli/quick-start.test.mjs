import assert from "node:assert/strict";
import { test } from "node:test";

import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";

import { installAgent, NOT_PERMITTED, OVER_A_LIMIT } from "../support/agent.mjs";
import { DAY, ENTRY_POINT, eth, HOUR, newAddress, sendEth, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { quickStart } from "../support/quick-start.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
// No test here may see the day's quota start afresh.
const morning = await chain.jumpToHour(6);
const pay = (amount, to = PAYEE) => transfer(tokens.USDC, to, usdc(amount));
const lower = (text) => text.toLowerCase();

test("the quick start with the practice wallet", (t) => quickStart(t, { owner, practice, wallet: "practice" }));

test("ETH alone takes one transaction, no deposit is made, and the suggested gas lets the agent pay", async () => {
  const policy = payerPolicy({ limit: { asset: "native", maxPerTx: "0.1 ETH", maxDaily: "0.2 ETH" } });
  const agent = await owner.hire("ether", { policy, fund: ["1 ETH"] });
  assert.equal(agent.setup.transactions.length, 1);
  assert.equal(agent.setup.confirmations, 2);
  assert.equal(await chain.depositOf(agent.account), 0n);

  await agent.does(sendEth(PAYEE, eth("0.1")));
  assert.equal(await chain.balanceOf(agent.account), eth("0.9"));
  assert.equal(await agent.isDenied(sendEth(PAYEE, eth("0.1") + 1n)), OVER_A_LIMIT);
});

test("an agent at work", async (t) => {
  const second = newAddress();
  const limit = { maxTxCount: 20 };
  const validUntil = new Date((morning + 7 * DAY) * 1000).toISOString();
  const policy = payerPolicy({ limit, constraints: { allowedRecipients: [PAYEE, second] }, duration: { validUntil } });
  const agent = await owner.hire("worker", { policy });
  const subject = { chain_id: agent.chainId, smart_account: agent.account };
  const permissionState = () =>
    agent.mcp("aegis_get_permission_state", { ...subject, permission_id: agent.permissionId });
  const usdcHolding = async () => (await owner.status("worker")).assets.find(({ symbol }) => symbol === "USDC");

  await t.test("pays a batch in one transaction, judged by its sum", async () => {
    await agent.does(pay("4"), pay("3", second));
    assert.equal(await agent.isDenied(pay("6"), pay("4.000001", second)), OVER_A_LIMIT);
    assert.equal(await agent.isDenied(pay("1"), pay("1", newAddress())), OVER_A_LIMIT);
    assert.equal(await chain.balanceOf(second, tokens.USDC), usdc("3"));
    assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("93"));
  });

  await t.test("is resolved by the MCP server", async () => {
    const context = await agent.mcp("aegis_resolve_account_context", subject);
    assert.equal(context.code, "ACCOUNT_CONTEXT_RESOLVED");
    assert.equal(lower(context.owner), lower(practice.owner));
    assert.equal(lower(context.signer), lower(agent.settings.AEGIS_BOT_ADDRESS));
    assert.equal(lower(context.entryPoint), lower(ENTRY_POINT));
    assert.equal(context.agentId, agent.settings.AEGIS_ONCHAIN_AGENT_ID);
    assert.equal(context.enforcementModeName, "policy_only");
    assert.equal(context.runtimeCodeHash, agent.settings.AEGIS_ACCOUNT_RUNTIME_CODE_HASH);
    assert.equal(lower(context.resolved.enforcer), lower(agent.settings.AEGIS_ENFORCER_ADDRESS));
    assert.equal(lower(context.resolved.spendResolver), lower(agent.settings.AEGIS_SPEND_RESOLVER_ADDRESS));
  });

  await t.test("has the same limits and usage for the MCP server as for its owner", async () => {
    const state = await permissionState();
    for (const flag of ["exists", "valid", "agentActive", "agentIdMatches", "quotaAuthorized"]) {
      assert.equal(state[flag], true, flag);
    }
    assert.equal(lower(state.grantor), lower(practice.owner));
    assert.equal(state.validity.validUntil, String(morning + 7 * DAY));
    assert.deepEqual(
      state.assets.map(({ asset }) => lower(asset)),
      [lower(tokens.USDC)],
    );
    const [{ limits, usage, remaining, resetAt }] = state.assets;
    assert.deepEqual(
      [limits.maxPerTransaction, limits.maxDaily, limits.maxTransactionCount],
      ["10000000", "30000000", "20"],
    );
    assert.deepEqual([usage.volume, usage.transactionCount], ["7000000", "2"]);
    assert.deepEqual(remaining, { volume: "23000000", transactionCount: "18" });
    assert.equal(Date.parse(resetAt) / 1000, morning + 18 * HOUR);

    const { balance, quota } = await usdcHolding();
    assert.deepEqual(balance, { units: "93000000", text: "93 USDC" });
    assert.equal(quota.leftToday.units, remaining.volume);
    assert.equal(quota.transactionsLeftToday, 18);
  });

  await t.test("can be given more", async () => {
    const signer = agent.settings.AEGIS_BOT_ADDRESS;
    const gasBefore = await chain.balanceOf(signer);
    const flags = ["--fund", "7 USDC", "--fund", "0.25 ETH", "--agent-gas", "0.01 ETH", "--deposit", "0.002 ETH"];
    assert.equal((await owner.ok(["fund", "worker", ...flags])).confirmations, 2);
    assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("100"));
    assert.equal(await chain.balanceOf(agent.account), eth("0.25"));
    assert.equal(await chain.balanceOf(signer), gasBefore + eth("0.01"));
    assert.equal(await chain.depositOf(agent.account), eth("0.002"));
  });

  await t.test("keeps its handoff and today's usage when the limits change", async () => {
    const wider = payerPolicy({ limit: { maxPerTx: "15 USDC", maxDaily: "22 USDC" } });
    await owner.ok(["limits", "worker", "--policy", owner.file(wider)]);
    assert.equal((await usdcHolding()).quota.leftToday.text, "15 USDC");
    await agent.does(pay("15"));
    assert.equal(await agent.isDenied(pay("0.000001")), OVER_A_LIMIT);
  });

  await t.test("gets a working handoff from a second export", async () => {
    const zip = owner.home.path("again.zip");
    assert.equal((await owner.ok(["export", "worker", "--out", zip])).confirmations, 1);
    const again = await installAgent(zip);
    assert.equal(again.settings.AEGIS_BOT_ADDRESS, agent.settings.AEGIS_BOT_ADDRESS);
    assert.equal((await again.check()).status, "pass");
  });

  await t.test("shows as revoked to the agent's tools", async () => {
    await owner.ok(["revoke", "worker"]);
    const { revoked, valid, quotaAuthorized } = await permissionState();
    assert.deepEqual({ revoked, valid, quotaAuthorized }, { revoked: true, valid: false, quotaAuthorized: false });
    assert.equal((await agent.check()).status, "fail");
  });
});

test("an agent that brings its own address gets a handoff with no key", async () => {
  const key = generatePrivateKey();
  const agent = await owner.hire("own-key", { flags: ["--agent-address", privateKeyToAddress(key)] });
  assert.equal(agent.settings.AEGIS_SIGNER_PRIVATE_KEY, undefined);
  assert.equal((await owner.status("own-key")).signer, privateKeyToAddress(key));
  assert.equal((await agent.attempt([pay("1")], { AEGIS_SIGNER_PRIVATE_KEY: key })).status, "submitted");
});

test("one confirmation revokes every agent, and one more empties every account", async () => {
  const agent = await owner.hire("last");
  assert.equal((await owner.ok(["revoke", "--all"])).confirmations, 1);
  assert.equal(await agent.isDenied(pay("1")), NOT_PERMITTED);
  assert.equal((await owner.ok(["withdraw", "--all"])).confirmations, 1);

  const { agents } = await owner.ok(["status"]);
  assert.ok(agents.length > 1);
  for (const { name, state, account } of agents) {
    assert.equal(state, "revoked", name);
    const left = [chain.balanceOf(account), chain.balanceOf(account, tokens.USDC), chain.depositOf(account)];
    assert.deepEqual(await Promise.all(left), [0n, 0n, 0n], name);
  }
});
