// A 2-of-3 Safe as the owner: one co-signer on the real Ledger app in Speculos, and one on our Trezor simulator.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { installAgent, OVER_A_LIMIT } from "../support/agent.mjs";
import { newAddress, transfer, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { anotherComputer, newSafe } from "../support/safe.mjs";

const [ledger, trezor] = await Promise.all([emulatedWallet("ledger"), emulatedWallet("trezor")]);
const first = await newOwner(ledger.env);
const practice = await first.practiceUp();
const { chain, tokens } = practice;
const second = await anotherComputer(first, trezor.env);
const safe = await newSafe(chain, [ledger.address, trezor.address, newAddress()]);
await chain.sendAsStranger(transfer(tokens.USDC, safe.address, usdc("5000")), practice.owner);
await chain.jumpToHour(6);

const messagesOn = async (device) => (await device.prompts()).flatMap(({ fields }) => fields.Message ?? []);
const fileOf = ({ waitingForSafe: [{ file }] }) => file;
const pay = (to, amount) => transfer(tokens.USDC, to, usdc(amount));
let agent;

test("the Safe enrols by a batch for its Transaction Builder", async () => {
  const where = [safe.address, "--network", "practice"];
  await safe.runBatch(fileOf(await first.exits(3, ["safe", "enroll", ...where, "--wallet", "ledger"])));
  assert.equal((await first.ok(["resume"])).transactions.length, 1);
  const { enrolled, threshold } = await second.ok(["safe", "show", ...where]);
  assert.deepEqual([enrolled, threshold], [true, 2]);
});

test("two co-signers read the same words, and the agent pays with the released tools", async () => {
  const policy = payerPolicy();
  const flags = ["--safe", safe.address];
  const begun = await first.exits(3, first.setupArgs("firm", { wallet: "ledger", policy, fund: ["3000 USDC"], flags }));
  const file = second.home.write("order.json", JSON.parse(readFileSync(fileOf(begun), "utf8")));
  assert.equal(begun.waitingForSafe[0].signatures.missing, 1);
  assert.equal((await first.refused(["cosign", fileOf(begun)])).code, "already_signed");

  assert.equal((await second.ok(["cosign", file, "--wallet", "trezor"])).signatures.missing, 0);
  assert.match(second.transcript.at(-1), /bypasses any guard or delay/);
  const words = await messagesOn(trezor);
  assert.deepEqual(await messagesOn(ledger), words);
  assert.ok(words.join().includes(`From ${safe.address} on`), words.join());

  const created = await first.exits(3, ["safe", "finish", file]);
  await safe.runBatch(fileOf(created));
  await first.ok(["resume"]);
  assert.equal(await chain.balanceOf(safe.address, tokens.USDC), usdc("2000"));

  const [{ path }] = created.handoffs;
  assert.equal((await first.ok(["verify", path, "--owner", safe.address])).signer, ledger.address);
  agent = await installAgent(path);
  assert.equal((await agent.check()).exitStatus, 0);
  await agent.does(pay(PAYEE, "10"));
  assert.equal(await agent.isDenied(pay(PAYEE, "10.000001")), OVER_A_LIMIT);
});

test("the guardian stops it with no co-signer", async () => {
  await Promise.all([ledger.stop(), trezor.stop()]);
  const { confirmations, stops } = await first.ok(["freeze", "--all"]);
  assert.deepEqual([confirmations, stops[0].owner, stops[0].agents[0].stopped], [0, safe.address, true]);
});
