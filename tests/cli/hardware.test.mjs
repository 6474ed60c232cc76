// Direct signing, with the real Ledger app in Speculos and our Trezor simulator.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { isAddressEqual, verifyMessage } from "viem";

import { installAgent, OVER_A_LIMIT } from "../support/agent.mjs";
import { bareChain, CREATE2_DEPLOYER, eth, PRACTICE_CHAIN_ID, sendEth, usdc } from "../support/chain.mjs";
import { emulatedWallet, previewsIn } from "../support/devices.mjs";
import { PASSPHRASE } from "../support/home.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { quickStart } from "../support/quick-start.mjs";
import { assertNoSecret, contentsUnder } from "../support/secrets.mjs";

const [ledger, trezor] = await Promise.all([emulatedWallet("ledger"), emulatedWallet("trezor")]);
const owner = await newOwner({ ...ledger.env, ...trezor.env }, ["--signing", "direct"]);
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const etherPolicy = payerPolicy({ limit: { asset: "native", maxPerTx: "0.1 ETH", maxDaily: "0.3 ETH" } });
for (const wallet of ["ledger", "trezor"]) await owner.ok(["wallet", "add", wallet]);

test("a Ledger with blind signing off is told so before it is asked anything, and how to get past it", async () => {
  await ledger.set({ forget: true });
  const { code, message } = await owner.refused(owner.setupArgs("blind", { wallet: "ledger" }));
  assert.equal(code, "blind_signing_off");
  assert.match(message, /Blind signing is off.*Sign in words instead, with --signing readable\.$/);

  const flags = ["--signing", "readable"];
  const inWords = await owner.refused(owner.setupArgs("blind", { wallet: "ledger", fund: ["1 WETH"], flags }));
  assert.match(owner.transcript.at(-1), /can't show the step "Send 1 WETH".*once `aegis-owner status` shows/);
  assert.match(inWords.message, /Leave out the token/);
  assert.doesNotMatch(inWords.message, /in words|readable/);
  assert.deepEqual(await ledger.prompts(), []);
  await ledger.set({ blindSigning: true });
});

test("the review has a call's whole hash, and says that a token without a description can't be checked", async () => {
  await ledger.set({ forget: true });
  const { agent } = await owner.ok(owner.setupArgs("compared", { wallet: "ledger", fund: ["1 WETH"] }));
  const [review, shown] = [owner.transcript.at(-1), (await ledger.prompts()).map(({ fields }) => fields)];
  assert.deepEqual(previewsIn(review), shown);
  assert.match(shown[0]["Tx hash"], /^0x[0-9a-f]{64}$/);
  assert.equal(shown[1].To, await owner.guardian());
  assert.deepEqual(Object.keys(shown[2]), ["From", "Network", "Max fees"]);
  assert.match(review, /shows neither the token, the recipient nor the amount.*Debug contracts/);
  assert.match(review, /leave this token out, and send it from another wallet once/);
  await owner.ok(["fund", "compared", "1 WETH"]);
  assert.ok(owner.transcript.at(-1).includes(`send it from another wallet to ${agent.account}, on Practice only`));
});

for (const [wallet, device] of Object.entries({ ledger, trezor })) {
  test(`wallet test ${wallet} shows the address and signs a harmless message`, async () => {
    await device.set({ forget: true });
    const { wallet: found, message, signature } = await owner.ok(["wallet", "test", wallet]);
    assert.equal(found.address, device.address);
    assert.ok(await verifyMessage({ address: device.address, message, signature }));
    const [shown, signed] = await device.prompts();
    assert.ok(Object.values(shown.fields).includes(device.address), JSON.stringify(shown));
    assert.match(Object.values(signed.fields).join(), /moves ?no ?money/);
  });

  test(`the quick start with a ${wallet}`, async (t) => {
    await quickStart(t, { owner, practice, wallet, approvals: device.approvals });
    assert.equal((await owner.status(`${wallet}-payer`)).owner, device.address);
  });

  test(`a rejection on the ${wallet} loses nothing`, async () => {
    const name = `${wallet}-hesitant`;
    const setup = owner.setupArgs(name, { wallet });
    const nonce = await chain.nonceOf(device.address);

    await device.set({ answers: ["reject"], forget: true });
    assert.equal((await owner.refused(setup)).code, "rejected");
    assert.equal(await chain.nonceOf(device.address), nonce);

    // The account is made, and its funding refused.
    await device.set({ answers: ["approve", "reject"] });
    assert.equal((await owner.refused(setup)).code, "rejected");
    assert.equal(existsSync(owner.home.path(`${name}.zip`)), false);

    await device.set({ answers: ["approve"] });
    await owner.ok(setup);
    assert.equal(await device.approvals(), 3);
    assert.equal(await chain.nonceOf(device.address), nonce + 2);
    const agent = await installAgent(owner.home.path(`${name}.zip`));
    assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("100"));
  });
}

test("a network that has only the EntryPoint", async (t) => {
  const bare = await bareChain(PRACTICE_CHAIN_ID);
  const { url } = await rpcProxy(bare.rpcUrl);
  const credentials = {
    "the owner's RPC key": "owner-credential-5d1e88",
    "the agent's RPC key": "agent-credential-0b47c2",
  };
  const [ownerRpc, agentRpc] = Object.values(credentials).map((key) => `${url}/v2/${key}`);
  await owner.ok(["network", "add", "bare", "--rpc-url", ownerRpc, "--agent-rpc-url", agentRpc]);
  const settings = { network: "bare", wallet: "ledger", policy: etherPolicy, fund: ["1 ETH"] };

  await t.test("refuses the practice wallet", async () => {
    const { code } = await owner.refused(owner.setupArgs("first", { ...settings, wallet: "practice" }));
    assert.equal(code, "practice_wallet");
  });

  await t.test("refuses an owner with too little for gas, before the device is asked", async () => {
    await ledger.set({ forget: true });
    await bare.setBalance({ address: ledger.address, value: eth("1.0001") });
    const { message } = await owner.refused(owner.setupArgs("first", { ...settings, flags: ["--agent-gas", "0 ETH"] }));
    assert.match(message, /1\.0001 ETH/);
    assert.deepEqual(await ledger.prompts(), []);
    assert.equal(await bare.nonceOf(ledger.address), 0);
  });

  await bare.setBalance({ address: ledger.address, value: eth("10") });
  assert.equal((await owner.ok(["network", "check", "bare"])).firstUse, true);
  const agent = await owner.hire("first", settings);

  await t.test("gets our contracts at first use, and then works as practice does", async () => {
    const sent = await Promise.all(agent.setup.transactions.map((hash) => bare.getTransaction({ hash })));
    assert.deepEqual(
      sent.map(({ to }) => isAddressEqual(to, CREATE2_DEPLOYER)),
      [...Array(14).fill(true), false, false],
    );
    assert.equal(agent.setup.confirmations, 17);
    assert.equal(await ledger.approvals(), 17);
    assert.equal((await owner.ok(["network", "check", "bare"])).firstUse, false);

    assert.equal((await agent.check()).status, "pass");
    await agent.does(sendEth(PAYEE, eth("0.1")));
    assert.equal(await agent.isDenied(sendEth(PAYEE, eth("0.1") + 1n)), OVER_A_LIMIT);
    assert.equal(await bare.balanceOf(PAYEE), eth("0.1"));
  });

  await t.test("has a guardian that can pay for a stop, though the setup was signed directly", async () => {
    const [{ low, canFreeze }] = (await owner.ok(["guardian", "status", "--network", "bare"])).guardians;
    assert.deepEqual({ low, canFreeze }, { low: false, canFreeze: true });
    assert.equal((await owner.ok(["freeze", "first"])).confirmations, 0);
    await owner.ok(["unfreeze", "first"]);
  });

  await t.test("has another hub than practice, whose chain id it shares", async () => {
    const hubOf = (chain, account) => chain.read(account, "hub() returns (address)");
    const practiceAccount = (await owner.status("ledger-payer")).account;
    assert.notEqual(await hubOf(bare, agent.account), await hubOf(chain, practiceAccount));
  });

  await t.test("needs no deployment for the next owner", async () => {
    await bare.setBalance({ address: trezor.address, value: eth("10") });
    const { transactions, confirmations } = await owner.ok(
      owner.setupArgs("second", { ...settings, wallet: "trezor" }),
    );
    assert.deepEqual([transactions.length, confirmations], [1, 2]);
  });

  await t.test("needs the passphrase to export a key, but not to stop an agent", async () => {
    const wrong = { AEGIS_OWNER_PASSPHRASE: "not the passphrase" };
    const { message } = await owner.refused(["export", "second", "--out", owner.home.path("x.zip")], wrong);
    assert.match(message, /passphrase/);
    await owner.ok(["revoke", "second"], wrong);
    assert.equal((await owner.status("second")).state, "revoked");
  });

  await t.test("leaves no secret in the data folder or the output, and the owner's RPC key out of the handoff", () => {
    const { AEGIS_SIGNER_PRIVATE_KEY, AEGIS_RUNTIME_API_KEY } = agent.settings;
    const keys = { AEGIS_SIGNER_PRIVATE_KEY, AEGIS_RUNTIME_API_KEY, PASSPHRASE };
    const stored = contentsUnder(owner.dataDir);
    assertNoSecret(keys, stored);
    assertNoSecret(
      credentials,
      stored.filter(([path]) => !path.endsWith("networks.json")),
    );
    assertNoSecret({ ...keys, ...credentials }, [["the output", owner.transcript.join("\n")]]);
    assert.equal(agent.settings.AEGIS_RPC_URL, agentRpc);
  });
});

test("an emulator never signs for a chain with real money", async () => {
  const likeBase = await bareChain(8453);
  await owner.ok(["network", "add", "like-base", "--rpc-url", likeBase.rpcUrl]);
  for (const wallet of ["ledger", "trezor"]) {
    const setup = owner.setupArgs("real", { network: "like-base", wallet, policy: etherPolicy, fund: [] });
    assert.equal((await owner.refused(setup)).code, "emulator_not_allowed");
  }
});
