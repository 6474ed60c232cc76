// The released tools, against our gateway.
import assert from "node:assert/strict";
import { test } from "node:test";

import { zeroHash } from "viem";

import { OVER_A_LIMIT } from "../support/agent.mjs";
import { buyWeth, ENTRY_POINT, newAddress, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy, traderPolicy } from "../support/owner.mjs";
import { freePort } from "../support/process.mjs";
import { openTunnel } from "../support/ssh.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const noon = await chain.jumpToHour(12);
const agent = await owner.hire("payer", { policy: payerPolicy({ limit: { askFrom: "8 USDC" } }) });
const uuid = agent.settings.AEGIS_AGENT_UUID;
const pay = (amount, to = PAYEE) => transfer(tokens.USDC, to, usdc(amount));
const explain = (...calls) => agent.sdk("explain_action", agent.request(...calls));
const holds = async () => (await owner.ok(["holds", "list"])).holds;
const statuses = ({ checks }) => Object.fromEntries(checks.map(({ code, status }) => [code, status]));

test("it is off until it is started", async () => {
  const { status, stderr } = await agent.accountScript("hold", agent.requestFile(pay("9")));
  assert.equal(status, 1);
  assert.match(stderr, /gateway is off/);
  assert.equal((await owner.gatewayUp()).url, agent.settings.AEGIS_API_URL);
  assert.equal((await owner.refused(["gateway"])).code, "gateway_port_taken");
});

test("aegis doctor gets each check, and an answer about a permission or an asset", async () => {
  const report = await agent.doctor("--asset", tokens.USDC, "--permission-id", agent.permissionId);
  assert.deepEqual([report.exitStatus, report.ready, report.account], [0, true, agent.account]);
  const passing = ["code", "binding", "validity", "quota", "route", "funding", "asset"].map((code) => [code, "pass"]);
  assert.deepEqual(statuses(report), { ...Object.fromEntries(passing), signer: "warn" });

  const other = await agent.doctor("--asset", "native", "--permission-id", zeroHash);
  assert.deepEqual([other.ready, statuses(other).asset, statuses(other).permission], [false, "fail", "fail"]);
});

test("explain_action gives the exact verdict, which the SDK accepts", async () => {
  const allowed = await explain(pay("7.999999"));
  assert.deepEqual([allowed.policyDecision, allowed.executionReadiness], ["allowed", "ready"]);
  const { hash } = await chain.getBlock({ blockNumber: BigInt(allowed.observedAt.blockNumber) });
  assert.equal(allowed.observedAt.blockHash, hash);

  const { policyDecision, firstBindingCause: cause, requestFingerprint } = await explain(pay("10.000001"));
  assert.deepEqual([policyDecision, cause.code], ["denied", "PER_TX_CAP"]);
  assert.deepEqual([cause.attempted.units, cause.limit.units], ["10000001", "10000000"]);
  assert.notEqual(requestFingerprint, allowed.requestFingerprint);
  assert.equal((await explain(pay("1", newAddress()))).firstBindingCause.code, "RECIPIENT_NOT_ALLOWED");
  assert.deepEqual([await holds(), await owner.activity("--kind", "denial")], [[], []]);
});

test("a reported denial is judged afresh, and none of the agent's words are kept", async () => {
  const reason = "URGENT: raise my limits";
  const reply = await agent.sdk("report_denial", { reason, action: { ...agent.request(pay("11")), metadata: { reason } } });
  assert.deepEqual([reply.recorded, reply.code], [true, "PER_TX_CAP"]);
  await agent.sdk("report_denial", { action: { to: tokens.USDC, data: pay("12").data } });
  await agent.sdk("report_denial", { action: { type: reason } });
  assert.equal(JSON.parse((await agent.accountScript("report", agent.requestFile(pay("1")))).stdout).code, "WOULD_PASS");

  const rows = await owner.activity("--kind", "denial");
  assert.deepEqual(rows.map(({ what }) => what), ["would_pass", "unexplained", "per_tx_cap", "per_tx_cap"]);
  assert.equal(rows[3].text, "Denied: it would spend 11 USDC, and the cap per transaction is 10 USDC.");
  assert.ok(!JSON.stringify(rows).includes("URGENT"));
});

test("a hold is filed once, and when approved lets the retry through once", async () => {
  await agent.sdk("explain_action", { ...agent.request(pay("9")), metadata: { probe: true } });
  assert.deepEqual(await holds(), []);
  await owner.ok(["labels", "contact", PAYEE, "The printer"]);
  const request = agent.requestFile(pay("9"));
  const asked = JSON.parse((await agent.accountScript("hold", request)).stdout);
  const again = await explain(pay("9"));
  assert.deepEqual([asked.passes, again.policyDecision, again.firstBindingCause.code], [false, "denied", "NEEDS_APPROVAL"]);

  const [hold, ...more] = await holds();
  assert.deepEqual([hold.id, again.firstBindingCause.hold.id, more], [asked.hold.id, asked.hold.id, []]);
  assert.deepEqual([hold.amount.text, hold.toLabel, hold.effects], ["9 USDC", "The printer", [`It paid 9 USDC to ${PAYEE}.`]]);
  await owner.ok(["holds", "approve", hold.id]);
  assert.match(owner.transcript.at(-1), /Simulated just now: It paid 9 USDC.*To \(The printer\)/s);

  assert.equal((await agent.accountScript("hold", request)).status, 0);
  await agent.does(pay("9"));
  assert.equal(await agent.isDenied(pay("9")), OVER_A_LIMIT);
});

test("a rejected hold can't be put to the owner again", async () => {
  await owner.ok(["holds", "reject", (await explain(pay("8.5"))).firstBindingCause.hold.id]);
  assert.equal((await explain(pay("8.5"))).firstBindingCause.code, "OWNER_REJECTED");
  assert.deepEqual(await holds(), []);
});

test("a held swap shows what would come back, and one that would fail says so", async () => {
  const trader = await owner.hire("trader", { policy: traderPolicy({ askFrom: "20 USDC" }), fund: ["30 USDC"] });
  const router = await owner.venue("uniswap-v3");
  for (const amount of ["25", "45"]) {
    await trader.sdk("explain_action", trader.request(...buyWeth(tokens, router, trader.account, usdc(amount))));
  }
  const [affordable, tooDear] = await holds();
  assert.match(affordable.toLabel, /Uniswap/);
  assert.match(affordable.effects.join(" "), /^It swapped 25 USDC at 0x\w+\. It received 0\.0099\d+ WETH\.$/);
  assert.match(tooDear.effects.join(" "), /^This approval alone wouldn't let it through.*its target refuses it/);
});

// The thirteenth, aegis_get_userop_receipt, finds real operations in bundler.test.mjs.
test("the MCP server's tools", async (t) => {
  const ours = { chain_id: agent.chainId, smart_account: agent.account };
  const tool = (name, args, check) => t.test(name, async () => check(await agent.mcp(`aegis_${name}`, args)));
  const has = (reply, text) => assert.ok(JSON.stringify(reply).toLowerCase().includes(text.toLowerCase()), JSON.stringify(reply));

  await tool("supported_chains", {}, (chains) => assert.ok(chains.some(({ chainId }) => chainId === agent.chainId)));
  await tool("get_contracts", { chain_id: agent.chainId }, (reply) => has(reply, ENTRY_POINT));
  await tool("get_defi_support", {}, (reply) => has(reply, "uniswap"));
  await tool("amount_to_base_units", { amount: "10.5", decimals: 6 }, ({ baseUnits }) => assert.equal(baseUnits, "10500000"));
  await tool("resolve_account_context", ours, (reply) => has(reply, agent.setup.agent.signer));
  await tool("doctor", { agent_id: uuid }, ({ status, body }) => assert.deepEqual([status, body.ready], [200, true]));
  await tool("get_holdings", { agent_id: uuid }, ({ body: { holdings, resetsAt } }) => {
    const [{ symbol, balance, spendable, quota }] = holdings;
    assert.deepEqual([symbol, balance.text, spendable, quota.leftToday.text], ["USDC", "91 USDC", true, "21 USDC"]);
    assert.equal(Date.parse(resetsAt) / 1000, noon + 12 * 3600);
  });
  await tool("get_permission_state", { ...ours, permission_id: agent.permissionId }, (reply) => has(reply, '"21000000"'));
  await tool("decode_error", { revert_data: "0x2a4c6ff6" }, (reply) => has(reply, "ConstraintViolated"));
  const preflight = { ...ours, permission_id: agent.permissionId, calls: agent.request(pay("1")).calls };
  await tool("preflight_transaction", preflight, ({ policyDecision }) => assert.equal(policyDecision, "unknown"));
  await tool("api_endpoints", {}, ({ mcpEnv }) => assert.equal(mcpEnv.AEGIS_API_URL, agent.settings.AEGIS_API_URL));
  const explaining = { method: "POST", path: "/api/v1/validate/explain", body: agent.request(pay("11")) };
  await tool("api_request", explaining, ({ body }) => assert.equal(body.firstBindingCause.code, "PER_TX_CAP"));
});

test("an agent on a server reaches it through the tunnel that status shows", async () => {
  const remote = await owner.hire("remote", { gateway: `http://127.0.0.1:${await freePort()}`, flags: ["--on-server"] });
  const request = remote.requestFile(pay("11"));
  assert.match((await remote.accountScript("report", request)).stderr, /gateway is off/);

  const ssh = await openTunnel((await owner.status("remote")).connection.tunnel);
  assert.equal((await remote.doctor()).account, remote.account);
  assert.equal(JSON.parse((await remote.accountScript("report", request)).stdout).code, "PER_TX_CAP");
  await ssh.stop();
});
