// After an incident or a lost computer: new keys, taking everything back, and starting again from the chain.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";

import { installAgent } from "../support/agent.mjs";
import { bareChain, call, ENTRY_POINT, eth, newAddress, transfer, usdc } from "../support/chain.mjs";
import { createAccounts, deployContracts, statusOf } from "../support/fleet.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { foundryBin, root } from "../support/paths.mjs";
import { run } from "../support/process.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
const leaked = await owner.hire("leaked", { fund: ["100 USDC", "1 ETH"], flags: ["--deposit", "0.01 ETH"] });
await owner.ok(owner.setupArgs("other"));
const hub = await chain.read(leaked.account, "hub() returns (address)");

/** Puts a copy of WETH, which no list has, at a new address of `on`, and gives `holder` some. */
async function unlistedToken(on, holder) {
  const address = newAddress();
  await on.setCode({ address, bytecode: await chain.getCode({ address: tokens.WETH }) });
  const giver = newAddress();
  await on.sendAsStranger(call(address, "deposit()", [], eth("2")), giver);
  await on.sendAsStranger(transfer(address, holder, eth("2")), giver);
  return address;
}

test("one order gives frozen agents new keys and handoffs, and keeps the day's usage", async () => {
  await chain.jumpToHour(6);
  const payment = await leaked.does(pay("7"));
  const stop = await owner.ok(["freeze", "--all"]);
  const before = await owner.status("leaked");
  mkdirSync(owner.home.path("new"));
  const { handoffs } = await owner.ok(["rotate", "leaked", "other", "--out", owner.home.path("new")]);

  assert.equal(handoffs.length, 2);
  await leaked.isDenied(pay("1"));
  await (await installAgent(handoffs[0].path)).does(pay("1"));
  const after = await owner.status("leaked");
  assert.deepEqual([after.state, (await owner.status("other")).state], ["active", "active"]);
  assert.equal(after.assets[0].quota.spentToday.text, "8 USDC");
  assert.deepEqual(after.gas.oldKeys, [{ address: before.signer, gas: before.gas.agentKey, held: true }]);

  const out = owner.home.path("report.txt");
  await owner.ok(["report", "leaked", "--out", out]);
  const report = readFileSync(out, "utf8");
  assert.match(report, new RegExp(`What the agent moved\n8 USDC to ${PAYEE}\n`));
  assert.match(report, new RegExp(`paid 7 USDC to ${PAYEE}.\n +in ${payment.transactionHash}`));
  assert.match(report, new RegExp(`UTC +STOPPED: frozen.\n +in ${stop.transactions[0]}`));
});

test("a new computer rebuilds every agent from the chain, and their labels from a file", async () => {
  await owner.ok(["labels", "note", "leaked", "Pays the café.\nAsk Zoë first."]);
  await owner.ok(["labels", "contact", PAYEE, "Café"]);
  const labels = owner.home.path("labels.json");
  await owner.ok(["labels", "export", "--out", labels]);

  // The practice chain lives in the data folder, so here only the records are lost.
  const before = (await owner.ok(["status"])).agents;
  await run("sh", ["-c", "rm -r journal.sqlite* roster.json *secrets guardian"], { cwd: owner.dataDir });
  const { agents, guardians } = await owner.ok(["recover", "--network", "practice", "--wallet", "practice"]);
  const facts = ({ account, signer, state, summary, assets, route }) => ({ account, signer, state, summary, assets, route });
  assert.deepEqual(agents.map(facts), before.map(facts));
  assert.deepEqual(agents.map(({ name, gas }) => [name, gas.agentKeyHeld]), [["agent-1", false], ["agent-2", false]]);
  assert.equal(guardians[0].canFreeze, false);

  const cutShort = owner.file(readFileSync(labels).subarray(0, 200));
  assert.equal((await owner.refused(["labels", "restore", cutShort])).code, "bad_labels");
  const asNotepadSaves = owner.file(`\ufeff${readFileSync(labels, "utf8").replaceAll("\n", "\r\n")}`);
  assert.deepEqual(await owner.ok(["labels", "restore", asNotepadSaves]), { agents: 2, contacts: 1, notListed: [] });
  assert.equal((await owner.status("leaked")).note, "Pays the café.\nAsk Zoë first.");
  assert.deepEqual((await owner.ok(["labels", "contacts"])).contacts, [{ address: PAYEE, label: "Café" }]);
});

test("a token that reverts holds up nothing else, and an agent leaves the list only when empty", async () => {
  const { account } = leaked;
  assert.match((await owner.refused(["remove", "leaked"])).message, /deposit of 0.01 ETH.*1 ETH.*92 USDC/);
  const blacklister = await chain.read(tokens.USDC, "blacklister() returns (address)");
  await chain.sendAsStranger(call(tokens.USDC, "blacklist(address)", [account]), blacklister);

  assert.match((await owner.refused(["revoke", "--all", "--withdraw"])).message, /USDC couldn't be sent.*leaked/);
  const [stuck, other] = (await owner.ok(["status"])).agents;
  assert.deepEqual([stuck.state, other.state], ["revoked", "revoked"]);
  assert.deepEqual([await chain.balanceOf(account), await chain.depositOf(account)], [0n, 0n]);
  assert.equal(await chain.balanceOf(other.account, tokens.USDC), 0n);
  assert.match((await owner.raw(["status", "leaked"])).stdout, /stays on the agent key, which this computer doesn't hold/);
  assert.match((await owner.refused(["remove", "leaked"])).message, /still holds 92 USDC\./);

  await chain.sendAsStranger(call(tokens.USDC, "unBlacklist(address)", [account]), blacklister);
  const unlisted = await unlistedToken(chain, account);
  await owner.ok(["withdraw", "leaked", "--token", unlisted]);
  assert.equal(await chain.balanceOf(practice.owner, unlisted), eth("2"));
  for (const name of ["leaked", "other"]) await owner.ok(["remove", name]);
  assert.deepEqual((await owner.ok(["status"])).agents, []);
});

test("one statement revokes 150 agents and sweeps them home page by page, past a token that reverts", async () => {
  const guardian = await owner.guardian();
  const fleet = { hub, owner: practice.owner, guardian, count: 150, value: eth("0.01") };
  const accounts = await createAccounts(chain, fleet);
  await owner.ok(["recover", "--network", "practice", "--owner", practice.owner]);
  await owner.ok(["fund", "agent-3", "1 USDC"]);
  await chain.setBalance({ address: guardian, value: eth("1") });
  const [before, nonce] = [await chain.balanceOf(practice.owner), await chain.nonceOf(guardian)];
  const blacklister = await chain.read(tokens.USDC, "blacklister() returns (address)");
  await chain.sendAsStranger(call(tokens.USDC, "blacklist(address)", [accounts[2]]), blacklister);

  assert.match((await owner.refused(["revoke", "--all", "--withdraw"])).message, /USDC couldn't be sent/);
  assert.match(owner.transcript.at(-1), /Confirmations on the wallet: 1\./);
  assert.ok((await chain.nonceOf(guardian)) > nonce + 1);
  assert.equal(await chain.balanceOf(practice.owner), before + eth("1.5"));
  for (const account of accounts) assert.equal((await statusOf(chain, account)).revoked, true);
});

test("the manual's cast commands, as written, revoke and empty every account", async () => {
  const bare = await bareChain(8453);
  const key = generatePrivateKey();
  const holder = privateKeyToAddress(key);
  const fleet = { hub: await deployContracts(bare), owner: holder, guardian: newAddress(), count: 2, value: eth("1") };
  const accounts = await createAccounts(bare, fleet);
  await bare.stopImpersonatingAccount({ address: holder });
  await bare.sendAsStranger(call(ENTRY_POINT, "depositTo(address)", [accounts[0]], eth("0.5")));
  const token = await unlistedToken(bare, accounts[1]);

  const [, commands] = /```sh\n(.*?)```/s.exec(readFileSync(join(root, "docs/recovery.md"), "utf8"));
  assert.ok(commands.includes(`HUB=${fleet.hub}\n`), `the hub is at ${fleet.hub}`);
  const env = { ...owner.home.env, ETH_RPC_URL: bare.rpcUrl, OWNER: holder, TOKENS: `[${token}]` };
  Object.assign(env, { SIGN: `--private-key ${key}`, PATH: foundryBin("cast") + delimiter + env.PATH });
  const { status, stderr } = await run("sh", ["-ec", commands], { env });
  assert.equal(status, 0, stderr);

  for (const account of accounts) {
    const { frozen, revoked } = await statusOf(bare, account);
    assert.deepEqual([frozen, revoked, await bare.balanceOf(account), await bare.depositOf(account)], [true, true, 0n, 0n]);
  }
  assert.equal(await bare.balanceOf(holder, token), eth("2"));
});
