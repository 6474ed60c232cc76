// What can go wrong between a statement's signature and its relay, and the guardian's gas. The wallet is our Trezor simulator.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";

import { formatEther, parseGwei, parseTransaction, toHex } from "viem";

import { bareChain, eth, HOUR, newAddress, PRACTICE_CHAIN_ID } from "../support/chain.mjs";
import { emulatedWallet, shownBy } from "../support/devices.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const [trezor, chain] = await Promise.all([emulatedWallet("trezor"), bareChain(PRACTICE_CHAIN_ID)]);
const [owner, proxy] = await Promise.all([newOwner(trezor.env), rpcProxy(chain.rpcUrl)]);
await chain.setBalance({ address: trezor.address, value: eth("10") });
await owner.ok(["network", "add", "bare", "--rpc-url", proxy.url, "--agent-rpc-url", chain.rpcUrl]);

const WALLET = ["--network", "bare", "--wallet", "trezor"];
const policy = (maxPerTx, allowedRecipients = [PAYEE]) =>
  payerPolicy({ limit: { asset: "native", maxPerTx, maxDaily: "5 ETH" }, constraints: { allowedRecipients } });
const setupArgs = (name) => owner.setupArgs(name, { network: "bare", wallet: "trezor", policy: policy("1 ETH"), fund: [] });
const limitsArgs = (...limits) => ["limits", "payer", "--policy", owner.file(policy(...limits))];
const summary = async () => (await owner.status("payer")).summary;
const guardianStatus = async () => (await owner.ok(["guardian", "status"])).guardians[0];
const messages = async () => (await trezor.prompts()).map(({ fields }) => fields.Message);

await owner.ok(setupArgs("payer"));
const guardian = (await guardianStatus()).address;

beforeEach(async () => {
  proxy.on = {};
  await trezor.set({ answers: ["approve"], forget: true });
});

/** Kills the command at its first `method` after the owner has signed, and returns that request's parameters. */
async function killAfterSigning(args, method) {
  const command = owner.start(args);
  let held;
  proxy.on[method] = async ({ params }, forward) => {
    if ((await trezor.approvals()) === 0) return forward();
    held = params;
    await command.stop("SIGKILL");
    return {};
  };
  const { signal, stdout } = await command.ended;
  assert.equal(signal, "SIGKILL", stdout);
  proxy.on = {};
  return held;
}

async function relayAsRival(raw) {
  const { to, data } = parseTransaction(raw);
  assert.equal((await chain.sendAsStranger({ target: to, value: 0n, data })).status, "success");
}

async function assertResumesUnsigned() {
  const outcome = await owner.ok(["resume"]);
  assert.deepEqual([outcome.confirmations, (await trezor.prompts()).length], [0, 1]);
  assert.deepEqual((await owner.ok(["status"])).openOrders, []);
  return outcome;
}

test("a long order is signed in parts, and does nothing until the last", async () => {
  const recipients = Array.from({ length: 40 }, newAddress);
  const nonce = await chain.nonceOf(guardian);
  await trezor.set({ answers: ["approve", "reject", "approve"] });
  assert.equal((await owner.refused(limitsArgs("0.2 ETH", recipients))).code, "rejected");
  assert.match(owner.transcript.at(-1), /Confirmations on the wallet: 3\./);
  assert.equal(await chain.nonceOf(guardian), nonce);

  assert.equal((await owner.ok(["resume"])).confirmations, 2);
  const parts = await messages();
  assert.deepEqual(
    parts.map((part) => /^Part (\d) of 3: /.exec(part)?.[1]),
    ["1", "2", "2", "3"],
  );
  // A Model One shows anything else as hex.
  for (const part of parts) assert.match(part, /^[ -~]{1,1024}$/);
  for (const recipient of recipients) assert.ok(parts.join().includes(recipient), recipient);
  assert.match(await summary(), /0\.2 ETH.*40 addresses/);
});

for (const [when, method, limit] of [
  ["before the guardian has signed", "eth_estimateGas", "0.3 ETH"],
  ["as the guardian sends", "eth_sendRawTransaction", "0.4 ETH"],
]) {
  test(`after a crash ${when}, resume needs no new signature`, async () => {
    const nonce = await chain.nonceOf(guardian);
    await killAfterSigning(limitsArgs(limit), method);
    assert.ok(!(await summary()).includes(limit));
    await assertResumesUnsigned();
    assert.ok((await summary()).includes(limit));
    assert.equal(await chain.nonceOf(guardian), nonce + 1);
  });
}

test("a rival who relays first makes the guardian's transaction fail, and the order succeed", async () => {
  proxy.on.eth_sendRawTransaction = ({ params: [raw] }, forward) => relayAsRival(raw).then(forward);
  const { confirmations, transactions } = await owner.ok(limitsArgs("0.5 ETH"));
  assert.equal(confirmations, 1);
  assert.equal((await chain.getTransactionReceipt({ hash: transactions[0] })).status, "reverted");
  assert.match(await summary(), /0\.5 ETH/);
});

test("a rival who relays a setup while the app is down leaves only the handoff to sign", async () => {
  const setup = [...setupArgs("relayed"), "--agent-gas", "0 ETH"];
  const [raw] = await killAfterSigning(setup, "eth_sendRawTransaction");
  await relayAsRival(raw);
  const { confirmations, handoffs } = await owner.ok(["resume"]);
  assert.deepEqual([confirmations, handoffs.length], [1, 1]);
  assert.equal((await owner.status("relayed")).state, "active");
});

test("a fee that jumps after the review isn't paid without another review", async () => {
  proxy.on.eth_maxPriorityFeePerGas = async (_, forward) =>
    (await trezor.approvals()) === 0 ? forward() : { result: toHex(parseGwei("100000")) };
  const nonce = await chain.nonceOf(guardian);
  await owner.refused(limitsArgs("0.55 ETH"));
  assert.match(owner.transcript.at(-1), /The guardian's fee has risen since the review/);
  assert.equal(await chain.nonceOf(guardian), nonce);
  proxy.on = {};
  await assertResumesUnsigned();
});

test("the guardian gives its gas back", async () => {
  const [held, before] = [await chain.balanceOf(guardian), await chain.balanceOf(trezor.address)];
  assert.equal((await guardianStatus()).balance.units, String(held));
  const { transactions } = await owner.ok(["guardian", "return", ...WALLET]);
  const left = await chain.balanceOf(guardian);
  assert.ok(left < held / 100n, `${left} of ${held} stayed behind`);
  assert.equal(await chain.balanceOf(trezor.address), before + held - left - (await chain.feesOf(transactions)));
  assert.deepEqual(await trezor.prompts(), []);
});

test("with no gas on the guardian, the review has a refill and offers direct signing", async () => {
  await chain.setBalance({ address: guardian, value: 0n });
  assert.equal((await guardianStatus()).low, true);
  const { stderr } = await owner.raw(limitsArgs("0.6 ETH"));
  assert.match(stderr, /short of gas.*With "Sign directly" it needs no guardian/);
  assert.match(stderr, /Confirmations on the wallet: 2\./);

  const { confirmations, transactions } = await owner.ok([...limitsArgs("0.6 ETH"), "--signing", "direct"]);
  assert.equal(confirmations, 1);
  assert.equal((await chain.getTransaction({ hash: transactions[0] })).from, trezor.address.toLowerCase());
  assert.match(await summary(), /0\.6 ETH/);
});

test("a refill is a plain transfer", async () => {
  await owner.ok(["guardian", "fund", ...WALLET]);
  const [{ Amount, To }, ...more] = (await trezor.prompts()).map((prompt) => shownBy(trezor, prompt));
  assert.deepEqual([Amount, To, more], [`${formatEther(await chain.balanceOf(guardian))} tSEP`, guardian, []]);
  assert.equal((await guardianStatus()).low, false);
});

test("a statement outlasts the guardian's gas", async () => {
  await killAfterSigning(limitsArgs("0.7 ETH"), "eth_estimateGas");
  await chain.setBalance({ address: guardian, value: 1n });
  const { code, message } = await owner.refused(["resume"]);
  assert.equal(code, "guardian_low", message);
  assert.match(message, /guardian fund.*"Sign directly" \(--signing direct\)/);

  await owner.ok(["guardian", "fund", ...WALLET]);
  assert.equal((await owner.ok(["resume"])).confirmations, 0);
  assert.match(await summary(), /0\.7 ETH/);
});

for (const [when, method, limit] of [
  ["unsent", "eth_estimateGas", "0.8 ETH"],
  ["in the guardian's signed transaction", "eth_sendRawTransaction", "0.9 ETH"],
]) {
  test(`a statement that expired ${when} is signed again, with the same replay number`, async () => {
    await killAfterSigning(limitsArgs(limit), method);
    await chain.increaseTime({ seconds: HOUR });
    await chain.mine({ blocks: 1 });
    assert.equal((await owner.ok(["resume"])).confirmations, 1);

    const [expired, renewed] = (await messages()).map((message) => message.split("void "));
    assert.match(renewed[0], /order \d+, $/);
    assert.equal(renewed[0], expired[0]);
    assert.ok(renewed[1] > expired[1], `${renewed[1]} isn't after ${expired[1]}`);
    assert.ok((await summary()).includes(limit));
  });
}

test("one statement revokes every agent, by number", async () => {
  for (const name of ["third", "fourth"]) await owner.ok(setupArgs(name));
  await trezor.set({ forget: true });
  await owner.ok(["revoke", "--all"]);
  const [statement, ...more] = await messages();
  assert.match(statement, /^Revoke for good my agents number 1 to 4\. /);
  assert.deepEqual(more, []);
  assert.deepEqual(
    (await owner.ok(["status"])).agents.map(({ state }) => state),
    Array(4).fill("revoked"),
  );
});
