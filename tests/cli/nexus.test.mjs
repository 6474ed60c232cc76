// Smart Sessions on the real contracts' bytecode. docs/development.md says which files the folder needs.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";

import { alto } from "../support/bundlers.mjs";
import { call, DAY, eth, newAddress, sendEth, transfer, usdc } from "../support/chain.mjs";
import { emulatedWallet, previewsIn } from "../support/devices.mjs";
import { ENTRY_POINT_07, hasArtifacts, placeNexus, spend } from "../support/nexus.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";
import { assertNoSecret, contentsUnder } from "../support/secrets.mjs";
import { startWatch } from "../support/watch.mjs";

test("Smart Sessions on the real contracts", { skip: !hasArtifacts && "AEGIS_NEXUS_ARTIFACTS names no folder" }, async (t) => {
  const [ledger, trezor] = await Promise.all([emulatedWallet("ledger"), emulatedWallet("trezor")]);
  const certificate = await newCertificate();
  const owner = await newOwner({ ...ledger.env, ...trezor.env, ...certificate.env });
  const { chain, tokens, owner: wallet } = await owner.practiceUp();
  const create = (name, kind = "practice") => ["nexus", "create", name, "--network", "practice", "--wallet", kind];
  const sessionsOf = async (name) => (await owner.status(name)).elsewhere.sessions;
  const pay = (file, amount) => spend(file, transfer(tokens.USDC, PAYEE, usdc(amount)));
  const depositOf = (account) => chain.read(ENTRY_POINT_07, "balanceOf(address) returns (uint256)", [account]);
  let files = 0;

  async function grant(name, ...flags) {
    const out = owner.home.path(`session-${++files}.json`);
    const outcome = await owner.ok(["nexus", "grant", name, "--out", out, ...flags]);
    await chain.setBalance({ address: JSON.parse(readFileSync(out, "utf8")).sessionKey, value: eth("1") });
    return { ...outcome, ...outcome.sessions[0] };
  }
  const grantUsdc = (name, ...flags) => grant(name, "--cap", "10 USDC", "--until", "30d", ...flags);

  await owner.ok(["guardian", "fund", "1 ETH", "--network", "practice", "--wallet", "practice"]);

  await t.test("a network without the contracts says so", async () => {
    assert.equal((await owner.refused(create("early"))).code, "missing_contract");
    await placeNexus(chain);
  });

  for (const module of ["older", "newer"]) {
    const grantOn = (...flags) => grantUsdc(module, "--module", module, ...flags);
    let first;

    await t.test(`${module}: a spend passes, one over the cap fails, and the chain says what remains`, async () => {
      assert.equal((await owner.ok(create(module))).agent.kind, "nexus");
      await owner.ok(["fund", module, "100 USDC", "1 ETH", "--deposit", "0.1 ETH"]);
      first = await grantOn();
      assert.deepEqual([first.confirmations, statSync(first.path).mode & 0o777], [1, 0o600]);
      await pay(first.path, "4");
      await assert.rejects(pay(first.path, "6.000001"), /AA2[34]/);
      const [session] = await sessionsOf(module);
      assert.deepEqual([session.id, session.module, session.capped, session.caps[0].left.text], [first.id, module, true, "6 USDC"]);
    });

    await t.test(`${module}: a revoked session and an expired one fail`, async () => {
      await owner.ok(["nexus", "revoke", module, first.id]);
      await assert.rejects(pay(first.path, "1"), /AA2[34]/);
      const brief = await grant(module, "--module", module, "--cap", "1 USDC", "--until", "1d");
      await pay(brief.path, "0.5");
      await chain.increaseTime({ seconds: 2 * DAY });
      await chain.mine({ blocks: 1 });
      await assert.rejects(pay(brief.path, "0.5"), /AA22/);
      assert.equal((await owner.status(module)).state, "expired");
    });

    await t.test(`${module}: its count of uses, its cap on the coin and its targets hold`, async () => {
      const payee = newAddress();
      const { path } = await grantOn("--cap", "0.1 ETH", "--target", payee, "--uses", "3");
      await spend(path, sendEth(payee, eth("0.06")));
      await assert.rejects(spend(path, sendEth(payee, eth("0.05"))), /AA2[34]/);
      await assert.rejects(spend(path, sendEth(PAYEE, 1n)), /AA2[34]/);
      for (const amount of ["1", "2"]) await pay(path, amount);
      await assert.rejects(pay(path, "1"), /AA2[34]/);
      const { live, caps } = (await sessionsOf(module)).at(-1);
      assert.deepEqual([live, caps.map(({ left }) => left.text)], [false, ["7 USDC", "0.04 ETH"]]);
    });

    await t.test(`${module}: a second live session refills nothing`, async () => {
      first = await grantOn();
      await pay(first.path, "1");
      const second = ["nexus", "grant", module, "--module", module, "--cap", "1 USDC", "--until", "9d", "--out", owner.home.path("second.json")];
      if (module === "older") assert.equal((await owner.refused(second)).code, "older_module_in_use");
      else await owner.ok(["nexus", "revoke", module, (await owner.ok(second)).sessions[0].id]);
      assert.equal((await sessionsOf(module)).find(({ id }) => id === first.id).caps[0].left.text, "9 USDC");
    });

    await t.test(`${module}: revoking all and withdrawing leaves nothing`, async () => {
      const { account } = await owner.status(module);
      const before = await chain.balanceOf(wallet, tokens.USDC);
      assert.equal((await owner.ok(["revoke", module, "--withdraw"])).confirmations, 2);
      assert.deepEqual([await sessionsOf(module), await chain.balanceOf(account), await depositOf(account)], [[], 0n, 0n]);
      assert.equal((await chain.balanceOf(wallet, tokens.USDC)) - before, usdc("91.5"));
      await assert.rejects(pay(first.path, "1"), /AA2[34]/);
      assertNoSecret({ key: JSON.parse(readFileSync(first.path, "utf8")).privateKey }, [...contentsUnder(owner.dataDir), ["output", owner.transcript.join("")]]);
    });
  }

  await t.test("it has a doctor, activity, and tripwires that catch up", async () => {
    await owner.ok(create("seen"));
    await owner.ok(["fund", "seen", "20 USDC", "1 ETH"]);
    const { path } = await grantUsdc("seen");
    const { checks } = await owner.ok(["doctor", "seen"]);
    assert.deepEqual(checks.map(({ code, status }) => `${code} ${status}`), ["binding pass", "validity pass", "quota pass", "funding pass"]);
    assert.match((await owner.refused(["tripwires", "seen", "--stray", "notify"])).message, /no stray tripwire/);

    let watch = await startWatch(owner);
    await pay(path, "1");
    assert.match((await watch.alerted({ agent: "seen", tripwire: "newPayee" })).message, /paid 1 USDC to .* since it was listed/);
    await watch.stop();
    await pay(path, "9");
    watch = await startWatch(owner);
    assert.match((await watch.alerted({ agent: "seen", tripwire: "burst" })).message, /10 USDC of its 10 USDC in session caps/);
    await watch.stop();
    await owner.exits(1, ["doctor", "seen"]);

    await owner.ok(["revoke", "seen", "--withdraw"]);
    const rows = await owner.activity("seen");
    assert.deepEqual(rows.filter(({ kind }) => kind === "action").map(({ text }) => text), ["Sent 9 USDC to", "Sent 1 USDC to"]);
    assert.equal(rows.filter(({ what }) => what === "withdraw").length, 1, JSON.stringify(rows));
  });

  await t.test("a grant with no cap or no expiry, or a way round its cap, is refused", async () => {
    const refusal = async (...flags) => (await owner.refused(["nexus", "grant", "newer", "--out", owner.home.path("no.json"), ...flags])).code;
    assert.equal(await refusal("--until", "1d"), "grant_no_cap");
    assert.match(await refusal("--cap", "1 USDC"), /^expiry_/);
    assert.match(await refusal("--cap", "1 USDC", "--until", "never"), /^expiry_/);
    assert.equal(await refusal("--cap", "1 USDC", "--until", "1d", "--target", "WETH:transfer(address,uint256)"), "grant_token_uncapped");
    const { account } = await owner.status("newer");
    assert.equal(await refusal("--cap", "1 USDC", "--until", "1d", "--target", `${account}:0x12345678`), "grant_address_forbidden");
  });

  await t.test("an account is added by address, with sessions that were granted elsewhere, and gets a bare module", async () => {
    const { id } = await grantUsdc("newer");
    const { account } = await owner.status("newer");
    await owner.ok(["remove", "newer"]);
    const add = (address) => ["add", "newer", "--kind", "nexus", "--network", "practice", "--account", address];
    assert.equal((await owner.refused(add(tokens.USDC))).code, "not_nexus");
    const { agent } = await owner.ok(add(account));
    assert.deepEqual([agent.owner, agent.state, agent.elsewhere.sessions[0].id], [wallet, "active", id]);
    assert.match(agent.elsewhere.sessions[0].summary, /^Has 10 USDC of 10 USDC left, until /);
    await owner.ok(["nexus", "install", "newer", "--module", "older"]);
    assert.equal((await owner.status("newer")).details.length, 2);
  });

  for (const device of [ledger, trezor]) {
    await t.test(`a ${device.kind} signs the hash that the review shows, and Stop all asks it once`, async () => {
      await owner.ok(create(device.kind, device.kind));
      await device.set({ forget: true });
      const { path } = await grantUsdc(device.kind);
      const [{ Message: hash }] = previewsIn(owner.transcript.at(-1));
      const [{ fields }] = await device.prompts();
      assert.equal(fields.Message.toLowerCase().replace(/^0x/, ""), hash.slice(2));
      const { others, confirmations } = await owner.ok(["freeze", device.kind]);
      assert.deepEqual([others[0].stopped, confirmations], [true, 1]);
      await assert.rejects(pay(path, "0"), /AA2[34]/);
    });
  }

  const bundlerUrl = await alto(chain, ENTRY_POINT_07);
  const bundler = await rpcProxy(bundlerUrl, certificate);
  await owner.ok(["network", "set", "practice", "--bundler-url", bundler.url]);
  await owner.ok(["fund", "older", "20 USDC", "1 ETH"]);
  const guardian = await owner.guardian();

  await t.test("with a bundler, the owner's operations and the agent's go through it, even past a lost reply", async () => {
    const sent = await chain.nonceOf(guardian);
    bundler.on.eth_sendUserOperation = (_, forward) => forward().then(() => Promise.reject(new Error("lost")));
    const { path } = await grantUsdc("older", "--module", "older");
    bundler.on = {};
    await spend(path, transfer(tokens.USDC, PAYEE, usdc("3")), { bundlerUrl });
    await grantUsdc("older");
    await owner.ok(["revoke", "older"]);
    await owner.ok(["withdraw", "older"]);
    const { account, elsewhere } = await owner.status("older");
    assert.deepEqual([elsewhere.sessions, await chain.balanceOf(account, tokens.USDC), await chain.nonceOf(guardian)], [[], 0n, sent]);
  });

  await t.test("a bundler that refuses is left out when the order is given again directly", async () => {
    await owner.ok(["fund", "newer", "1 ETH"]);
    bundler.on.eth_sendUserOperation = () => ({ error: { code: -32500, message: "no" } });
    const args = ["nexus", "grant", "newer", "--cap", "1 USDC", "--until", "9d", "--out", owner.home.path("direct.json")];
    assert.equal((await owner.refused(args)).code, "bundler_refused");
    await owner.ok([...args, "--signing", "direct"]);
    assert.deepEqual([(await sessionsOf("newer")).length, (await owner.ok(["status"])).openOrders], [2, []]);
    assert.deepEqual((await owner.ok(["freeze", "--all"])).stillRunning, [], "a stop goes round it by itself");
  });

  /** Gives a grant that the bundler keeps to itself. `release` has it mined. */
  async function withheldGrant(...flags) {
    let release;
    bundler.on.eth_sendUserOperation = (_, forward) => {
      release = forward;
      return { result: `0x${"1".repeat(64)}` };
    };
    const args = ["nexus", "grant", "newer", "--cap", "1 USDC", "--until", "9d", "--out", owner.home.path(`held-${++files}.json`), ...flags];
    await owner.exits(3, [...args, "--wait", "1"]);
    return { args, release };
  }

  await t.test("a stop voids a grant that a bundler still holds", async () => {
    const { release } = await withheldGrant();
    await owner.ok(["resume", "--discard"]);
    assert.equal((await owner.ok(["freeze", "newer"])).confirmations, 1);
    assert.match((await release()).error.message, /AA25/);
  });

  await t.test("a grant that a bundler has mined meanwhile isn't granted again directly", async () => {
    const { args, release } = await withheldGrant("--agent-address", newAddress());
    await release();
    await until("the grant", async () => (await sessionsOf("newer")).length);
    assert.equal((await owner.ok([...args, "--signing", "direct"])).confirmations, 0);
    assert.equal((await sessionsOf("newer")).length, 1);
  });

  await t.test("a stop says that approvals outlive their session", async () => {
    await grantUsdc("newer", "--target", "USDC:approve(address,uint256)", "--signing", "direct");
    assert.match((await owner.ok(["freeze", "newer"])).others[0].warnings[0].message, /can still take those tokens/);
  });

  await t.test("a token that refuses doesn't hold the rest of a withdrawal", async () => {
    await owner.ok(["fund", "newer", "5 USDC"]);
    await chain.sendAsStranger(call(tokens.USDC, "pause()"), await chain.read(tokens.USDC, "pauser() returns (address)"));
    assert.match((await owner.refused(["withdraw", "newer", "--signing", "direct"])).message, /5 USDC is still in the account/);
    assert.equal(await chain.balanceOf((await owner.status("newer")).account), 0n);
  });
});
