// After a lost computer: starting again from the chain, and taking everything back.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";

import { bareChain, call, ENTRY_POINT, eth, newAddress, transfer } from "../support/chain.mjs";
import { createAccounts, deployContracts, statusOf } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { foundryBin, root } from "../support/paths.mjs";
import { run } from "../support/process.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const { agent: lost } = await owner.ok(owner.setupArgs("lost"));
const hub = await chain.read(lost.account, "hub() returns (address)");

/** Puts a copy of WETH, which no list has, at a new address of `on`, and gives `holder` some. */
async function unlistedToken(on, holder) {
  const address = newAddress();
  await on.setCode({ address, bytecode: await chain.getCode({ address: tokens.WETH }) });
  const giver = newAddress();
  await on.sendAsStranger(call(address, "deposit()", [], eth("2")), giver);
  await on.sendAsStranger(transfer(address, holder, eth("2")), giver);
  return address;
}

test("with its records lost, an agent is found by the wallet, emptied and removed", async () => {
  await run("sh", ["-c", "rm -r journal.sqlite* roster.json *secrets guardian"], { cwd: owner.dataDir });
  const { agents, guardians } = await owner.ok(["recover", "--network", "practice", "--wallet", "practice"]);
  assert.deepEqual([agents[0].account, guardians[0].canFreeze], [lost.account, false]);

  await owner.ok(["revoke", "agent-1"]);
  assert.match((await owner.raw(["status", "agent-1"])).stdout, /stays on the agent key, which this computer doesn't hold/);
  const unlisted = await unlistedToken(chain, lost.account);
  await owner.ok(["withdraw", "agent-1", "--token", unlisted]);
  assert.equal(await chain.balanceOf(practice.owner, unlisted), eth("2"));
  await owner.ok(["remove", "agent-1"]);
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

test("the manual's cast commands, as written, revoke and empty every account of both versions", async () => {
  const bare = await bareChain(8453);
  const key = generatePrivateKey();
  const holder = privateKeyToAddress(key);
  const fleet = { owner: holder, guardian: newAddress(), count: 1, value: eth("1") };
  const hubs = [await deployContracts(bare), await deployContracts(bare, 1)];
  const accounts = [];
  for (const hub of hubs) accounts.push(...(await createAccounts(bare, { ...fleet, hub })));
  await bare.stopImpersonatingAccount({ address: holder });
  await bare.sendAsStranger(call(ENTRY_POINT, "depositTo(address)", [accounts[0]], eth("0.5")));
  const token = await unlistedToken(bare, accounts[1]);

  const [, commands] = /```sh\n(.*?)```/s.exec(readFileSync(join(root, "docs/recovery.md"), "utf8"));
  assert.ok(commands.includes(`for HUB in ${hubs.join(" ")};`), `the hubs are at ${hubs}`);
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
