// Agents of the hosted service, against a stand-in for it.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { installAgent, NOT_PERMITTED } from "../support/agent.mjs";
import { eth, newAddress, PRACTICE_CHAIN_ID, sendEth, transfer, usdc } from "../support/chain.mjs";
import { createArgs, hostedService, MANAGEMENT_KEY } from "../support/hosted/service.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { tools } from "../support/paths.mjs";
import { run } from "../support/process.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";
import { assertNoSecret, contentsUnder } from "../support/secrets.mjs";
import { startWatch } from "../support/watch.mjs";

const RUNTIME_KEY = "aegisrt_pastedFromTheDashboard0123";
const withKey = { AEGIS_OWNER_MANAGEMENT_KEY: MANAGEMENT_KEY };

const certificate = await newCertificate();
const owner = await newOwner(certificate.env);
const { chain, tokens, rpcUrl, owner: wallet } = await owner.practiceUp();
const service = await hostedService(chain, certificate);
const policy = owner.file(payerPolicy());
const create = (name, file = policy) => createArgs(service, name, file);
const counts = () => ["agents", "accounts", "policies", "permissions"].map((rows) => service[rows].length);
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
const zip = owner.home.path("payer.zip");
let agent;

test.beforeEach(() => (service.faults = {}));

test("the released aegis init works against the stand-in, and its account is added by address", async () => {
  const limits = [{ asset: tokens.USDC, maxPerTx: "5000000", maxDaily: "20000000", maxTxCount: 4 }];
  const flags = { name: "theirs", owner: wallet, signer: newAddress(), "chain-id": PRACTICE_CHAIN_ID, state: owner.home.path("init.json") };
  const args = Object.entries({ ...flags, "policy-file": owner.file({ constraints: { assetLimits: limits } }) });
  const env = { ...owner.home.env, ...certificate.env, AEGIS_API_URL: service.url, AEGIS_API_KEY: MANAGEMENT_KEY };
  const init = await run(join(tools, "agent/bin/aegis"), ["init", ...args.flatMap(([name, value]) => [`--${name}`, String(value)])], { env });
  assert.equal(init.status, 0, init.stderr);
  const { status, smart_account: account } = JSON.parse(init.stdout);
  assert.equal(status, "configured");

  const add = ["--kind", "hosted", "--network", "practice", "--account", account.account_address, "--api-url", service.url];
  const { agent } = await owner.ok(["add", "theirs", ...add]);
  assert.deepEqual([agent.kind, agent.state, agent.owner, agent.signer], ["hosted", "active", wallet, flags.signer]);
  assert.equal(agent.summary, "Can spend up to 5 USDC at a time and 20 USDC a day, to anyone, with no expiry.");
  assert.match(agent.elsewhere.cannot.join(" "), /never been tried against the live hosted service/);
  assert.equal((await owner.refused(["add", "again", ...add])).code, "already_listed");
  assert.equal((await owner.refused(["export", "theirs", "--out", zip])).code, "handoff_unknown");
});

test("what is no hosted account, or not its permission, is refused", async () => {
  const add = (account, ...flags) => owner.refused(["add", "x", "--kind", "hosted", "--network", "practice", "--account", account, ...flags]);
  assert.equal((await add(tokens.USDC)).code, "no_account");
  assert.equal((await add(service.accounts[0].account_address, "--permission", `0x${"1".repeat(64)}`)).code, "other_permission");
  assert.equal((await add(newAddress(), "--api-url", "http://service.invalid")).code, "bad_url");
});

test("one sign-in provisions an agent, whose handoff the released tools pay with", async () => {
  const created = await owner.ok(create("payer"));
  assert.deepEqual([created.confirmations, created.agent.state], [1, "active"]);
  assert.match(created.agent.summary, /up to 10 USDC at a time and 30 USDC a day, to 1 address, until /);
  await owner.ok(["fund", "payer", "100 USDC", "1 ETH", "--agent-gas", "0.1 ETH", "--deposit", "0.02 ETH"]);
  assert.equal(await chain.depositOf(created.agent.account), eth("0.02"));

  await owner.ok(["export", "payer", "--out", zip]);
  assert.equal((await owner.ok(["verify", zip])).signer, wallet);
  agent = await installAgent(zip);
  assert.equal(agent.settings.AEGIS_AGENT_UUID, service.agents.at(-1).id);
  const check = await agent.check();
  assert.equal(check.status, "pass", JSON.stringify(check));
  await agent.does(pay("7"));
  const { quota, balance } = (await owner.status("payer")).assets.find(({ symbol }) => symbol === "USDC");
  assert.deepEqual([balance.text, quota.leftToday.text], ["93 USDC", "23 USDC"]);
});

test("its transfers are its activity, which says what it can't show, and the doctor checks it", async () => {
  const { rows, gaps } = await owner.ok(["activity", "payer", "--kind", "action"]);
  assert.deepEqual(rows.map(({ text, party }) => [text, party.address]), [["Sent 7 USDC to", PAYEE]]);
  assert.deepEqual(gaps.map(({ reason, hidesSpending }) => [reason, hidesSpending]), [["unlogged", true]]);
  assert.equal((await owner.ok(["spending", "payer"])).spending[0].total.text, "7 USDC");

  const checks = async (name, status = 0) => Object.fromEntries((await owner.exits(status, ["doctor", name])).checks.map((it) => [it.code, it.status]));
  assert.deepEqual(await checks("payer"), { code: "warn", binding: "pass", signer: "pass", validity: "pass", quota: "pass", funding: "pass" });
  assert.equal((await checks("theirs", 1)).funding, "fail");
});

test("a transfer that an index was late with is read, one that a reorg undid is dropped, and no logs is a gap", async (t) => {
  const proxy = await rpcProxy(rpcUrl);
  await owner.ok(["network", "set", "practice", "--rpc-url", proxy.url]);
  t.after(() => owner.ok(["network", "set", "practice", "--rpc-url", rpcUrl]));
  const read = () => owner.ok(["activity", "payer", "--kind", "action"]);
  const id = await chain.snapshot();
  await agent.does(pay("1"));
  proxy.on.eth_getLogs = () => ({ error: { code: -32601, message: "the method eth_getLogs does not exist" } });
  assert.deepEqual((await read()).gaps.map(({ reason }) => reason), ["noLogs", "unlogged"]);
  proxy.on.eth_getLogs = () => ({ result: [] });
  assert.equal((await read()).rows.length, 1);
  proxy.on = {};
  assert.equal((await read()).rows.length, 2);
  await chain.revert({ id });
  await chain.mine({ blocks: 2 });
  assert.equal((await read()).rows.length, 1);
});

test("its tripwires notify, and can't freeze", async (t) => {
  assert.deepEqual(await owner.ok(["tripwires", "payer"]), { burst: "notify", stray: "notify", newPayee: "notify", denials: "off" });
  assert.match((await owner.refused(["tripwires", "payer", "--burst", "freeze"])).message, /can't be frozen/);
  assert.match((await owner.refused(["tripwires", "payer", "--denials", "notify"])).message, /no denials tripwire/);
  await owner.ok(["tripwires", "payer", "--all", "off"]);
  assert.equal((await owner.ok(["tripwires", "payer", "--all", "notify"])).denials, "off");

  const watch = await startWatch(owner);
  t.after(() => watch.stop());
  for (const amount of ["10", "10", "3"]) await agent.does(pay(amount));
  assert.match((await watch.alerted({ tripwire: "burst", frozen: false })).message, /^payer spent 23 USDC of its 30 USDC a day within 10 minutes/);
  await chain.sendAsStranger(sendEth(newAddress(), 1n), (await owner.status("payer")).signer);
  await watch.alerted({ tripwire: "stray" });
  assert.equal(watch.alerts().length, 2);
  assert.equal((await owner.ok(["doctor", "payer"])).checks.find(({ code }) => code === "quota").status, "warn");
  await owner.ok(["fund", "payer", "23 USDC"]);
});

test("a runtime key gives the handoff the service's bundler, and a management key never enters one", async () => {
  const out = owner.home.path("managed.zip");
  const refusal = await owner.refused(["export", "payer", "--out", out], { AEGIS_OWNER_RUNTIME_KEY: MANAGEMENT_KEY });
  assert.deepEqual([refusal.code, existsSync(out)], ["management_key", false]);
  await owner.ok(["export", "payer", "--out", out], { ...withKey, AEGIS_OWNER_RUNTIME_KEY: RUNTIME_KEY });
  const { settings } = await installAgent(out);
  assert.equal(settings.AEGIS_BUNDLER_URL, `${service.url}/api/v1/runtime/bundler/${PRACTICE_CHAIN_ID}`);
  assert.equal(settings.AEGIS_RUNTIME_API_KEY, RUNTIME_KEY);
  assert.ok(!readFileSync(out).includes(MANAGEMENT_KEY));
});

test("another computer adds it from its handoff, keeps no secret of it, and can't move its money", async () => {
  const watcher = await newOwner();
  await watcher.ok(["network", "add", "local", "--rpc-url", rpcUrl]);
  const added = await watcher.ok(["add", "watched", "--kind", "hosted", "--file", zip]);
  assert.deepEqual([added.agent.network, added.agent.account, added.agent.permissionId], ["local", agent.account, agent.permissionId]);
  assert.ok(!JSON.stringify(added).includes(service.url), "the file must not choose who gets a sign-in");
  assertNoSecret({ key: agent.settings.AEGIS_SIGNER_PRIVATE_KEY }, contentsUnder(watcher.dataDir));
  assert.equal((await watcher.refused(["withdraw", "watched"])).code, "unknown_owner");
});

test("every lost reply is found again, and nothing is made twice", async () => {
  const before = counts();
  service.faults.loseReply = /^POST (?!auth)/;
  for (let write = 0; write < 7; write++) assert.equal((await owner.refused(create("patient"), withKey)).code, "service_failed");
  assert.equal((await owner.status("patient")).state, "pending");
  assert.equal((await owner.ok(["resume"], withKey)).confirmations, 0);
  assert.equal((await owner.status("patient")).state, "active");
  await owner.ok(create("patient"), withKey);
  assert.deepEqual(counts(), before.map((count) => count + 1));
});

test("a mint that the service has pending is unconfirmed, and resumes", async () => {
  service.faults.pending = true;
  await owner.exits(3, [...create("slow"), "--wait", "3"]);
  service.faults.pending = false;
  await owner.ok(["resume"]);
  assert.equal((await owner.status("slow")).state, "active");
});

test("a limit that the service can't enforce is refused by name, and one that it drops is noticed on the chain", async () => {
  const asking = await owner.refused(create("asking", owner.file(payerPolicy({ limit: { askFrom: "1 USDC" } }))));
  assert.match(asking.message, /can't enforce asking you first/);
  service.faults.dropRecipients = true;
  const { code, message } = await owner.refused(create("loose"));
  assert.deepEqual([code, /recipients aren't as you gave them/.test(message)], ["limits_differ", true]);
  await owner.ok(["revoke", "loose"]);
});

test("a second attempt with other limits doesn't hide the first one's permission", async () => {
  service.faults.pending = true;
  await owner.exits(3, [...create("twice"), "--wait", "2"]);
  service.faults.pending = false;
  await service.contracts.mint(service.agents.at(-1).onchain_registry_id, { assetLimits: [] }, undefined, wallet);
  await owner.ok(["resume", "--discard"]);
  const { code, message } = await owner.refused(create("twice", owner.file(payerPolicy({ limit: { maxPerTx: "1 USDC" } }))));
  assert.deepEqual([code, /second permission/.test(message)], ["limits_differ", true]);
  assert.deepEqual((await owner.ok(["freeze", "twice"], withKey)).stillRunning, [], "the wallet revokes its own grant");
});

test("a balance that the RPC won't give isn't taken for nothing, and a sweep that reverts spares no revocation", async (t) => {
  const { account } = (await owner.ok(create("racer"))).agent;
  await chain.setBalance({ address: wallet, value: eth("10") });
  await owner.ok(["fund", "racer", "1 ETH"]);
  const proxy = await rpcProxy(rpcUrl);
  await owner.ok(["network", "set", "practice", "--rpc-url", proxy.url]);
  t.after(() => owner.ok(["network", "set", "practice", "--rpc-url", rpcUrl]));
  proxy.on.eth_getBalance = ({ params }) => (params[0] === account.toLowerCase() ? { error: { code: -32000, message: "busy" } } : undefined);
  // With no state overrides, each balance is asked for by itself.
  proxy.on.eth_call = ({ params }) => params[2] && { error: { code: -32602, message: "too many arguments" } };
  assert.equal((await owner.refused(["withdraw", "racer"])).code, "rpc_refused");

  proxy.on = { eth_sendRawTransaction: (_, forward) => chain.setBalance({ address: account, value: eth("0.5") }).then(forward) };
  assert.match((await owner.refused(["revoke", "racer", "--withdraw"])).message, /failed, so give it again/);
  assert.equal((await owner.status("racer")).state, "revoked");
});

test("with a key that the service refuses, a stop turns to the wallet", async () => {
  await owner.ok(create("stale"));
  const { stillRunning, confirmations } = await owner.ok(["freeze", "stale"], { AEGIS_OWNER_MANAGEMENT_KEY: `${MANAGEMENT_KEY}x` });
  assert.deepEqual([stillRunning, confirmations], [[], 1]);
});

test("a revocation that only the service reports doesn't count, and the sweep needs no service", async () => {
  await owner.ok(["fund", "slow", "10 USDC"]);
  service.faults.failOnChain = true;
  for (let attempt = 0; attempt < 2; attempt++) {
    const { code, message } = await owner.refused(["revoke", "slow", "--wait", "2"]);
    assert.deepEqual([code, /chain doesn't show it.*withdraw/.test(message)], ["service_failed", true]);
  }
  const { state, account, permissionId } = await owner.status("slow");
  assert.equal(state, "active");
  assert.ok(service.permissions.some((row) => row.onchain_token_id === permissionId), "asking twice deletes the service's record");

  service.faults.down = true;
  assert.match((await owner.refused(["revoke", "slow", "--withdraw"])).message, /down for maintenance/);
  assert.equal(await chain.balanceOf(account, tokens.USDC), 0n);
  await owner.ok(["resume", "--discard"]);
});

test("revoking and withdrawing ends the agent, and brings back all but the vendor's fee", async () => {
  const [coin, dollars] = [await chain.balanceOf(wallet), await chain.balanceOf(wallet, tokens.USDC)];
  const { transactions, confirmations } = await owner.ok(["revoke", "payer", "--withdraw"]);
  assert.deepEqual([confirmations, (await owner.status("payer")).state], [2, "revoked"]);
  assert.equal(await chain.balanceOf(wallet, tokens.USDC), dollars + usdc("93"));
  assert.equal(await chain.balanceOf(wallet), coin + eth("0.999") + eth("0.02") - (await chain.feesOf(transactions)));
  assert.equal(await agent.isDenied(pay("1")), NOT_PERMITTED);
  assert.match((await owner.activity("payer"))[0].text, /revoke its permission/);
  assert.equal((await owner.ok(["spending", "payer"])).spending[0].total.text, "30 USDC", "the sweep is no spending");
});

test("a typed management key revokes an agent that was added by address, with its second permission", async () => {
  const { onchain_registry_id: agentId } = service.agents[0];
  const second = await service.contracts.mint(agentId, { assetLimits: [] }, undefined, wallet);
  assert.match((await owner.status("theirs")).elsewhere.warnings[0].message, new RegExp(second));
  const wrong = await owner.refused(["revoke", "theirs"], { AEGIS_OWNER_MANAGEMENT_KEY: `${MANAGEMENT_KEY}x` });
  assert.equal(wrong.code, "sign_in_refused");
  assert.deepEqual((await owner.status("theirs")).elsewhere.warnings, [], "the owner revokes its own grant on the chain");
  assert.equal((await owner.ok(["revoke", "theirs"], withKey)).confirmations, 0);
  assert.equal((await owner.status("theirs")).state, "revoked");
});

test("it says what it can't do, and no credential is kept or printed", async () => {
  assert.match((await owner.refused(["limits", "patient", "--policy", policy])).message, /is a hosted Aegis agent, so this app can't/);
  const secrets = { MANAGEMENT_KEY, RUNTIME_KEY, token: service.tokens.at(-1), signIn: service.lastSignature };
  assertNoSecret(secrets, [...contentsUnder(owner.dataDir), ["the output", owner.transcript.join("")]]);
});
