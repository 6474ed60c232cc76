// Devices as people have them: unplugged, locked, behind a passphrase, with several accounts, and left waiting.
import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { test } from "node:test";

import { eth } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner } from "../support/owner.mjs";
import { cliProgram } from "../support/paths.mjs";
import { start } from "../support/process.mjs";

const owner = await newOwner();
const { chain } = await owner.practiceUp();
const setupArgs = (name, wallet, flags) => owner.setupArgs(name, { wallet, fund: ["0.1 ETH"], flags });
const wallets = async () => (await owner.ok(["wallet", "list"])).wallets;
const seed = (word) => Array(12).fill(word).join(" ");

async function plugIn(t, kind, options) {
  const device = await emulatedWallet(kind, options);
  t.after(() => device.stop());
  return device;
}

/** Starts a command whose questions `input` answers. */
function typing(input, args, device) {
  const env = { ...owner.home.env, ...device.env };
  return start(cliProgram, ["--data-dir", owner.dataDir, "--json", "--yes", ...args], { env, input });
}

async function resultOf(command) {
  const { stdout, stderr } = await command.ended;
  return { ...JSON.parse(stdout), stderr };
}

test("accounts are found on all three path schemes, with balances, and each can be an owner", async (t) => {
  const ledger = await plugIn(t, "ledger");
  const list = async (...flags) =>
    (await owner.ok(["wallet", "accounts", "ledger", "--network", "practice", ...flags], ledger.env)).accounts;
  const paths = { ledgerLive: "m/44'/60'/1'/0/0", bip44: "m/44'/60'/0'/0/1", legacy: "m/44'/60'/0'/1" };
  const empty = await list();
  // The first account of Ledger Live is BIP-44's first too.
  assert.deepEqual([empty.length, empty[0].address, empty[0].schemes], [14, ledger.address, ["ledgerLive", "bip44"]]);
  assert.ok((await list("--page", "1")).some(({ path }) => path === "m/44'/60'/5'/0/0"));
  assert.deepEqual(await ledger.prompts(), []);

  const chosen = Object.values(paths).map((wanted) => empty.find(({ path }) => path === wanted));
  for (const [index, { address, path }] of chosen.entries()) {
    await chain.setBalance({ address, value: eth(`${index + 1}.5`) });
    await owner.ok(["wallet", "add", "ledger", "--path", path], ledger.env);
    assert.deepEqual((await ledger.prompts()).at(-1).fields, { Address: address });
  }
  assert.deepEqual(
    (await list()).filter(({ enrolled }) => enrolled).map(({ schemes, path, balance }) => [...schemes, path, balance.text]),
    Object.entries(paths).map((entry, index) => [...entry, `${index + 1}.5 ETH`]),
  );

  await t.test("a custom path is shown when it is first used, and not kept if it is rejected", async () => {
    const custom = setupArgs("custom", "ledger", ["--path", "m/44'/60'/7'/1/9"]);
    await ledger.set({ answers: ["reject", "approve"], forget: true });
    assert.equal((await owner.refused(custom, ledger.env)).code, "rejected");
    assert.equal((await wallets()).filter(({ kind }) => kind === "ledger").length, 3);

    const { agent } = await owner.ok(custom, ledger.env);
    assert.deepEqual((await ledger.prompts())[1].fields, { Address: agent.owner });
    assert.equal((await wallets()).find(({ address }) => address === agent.owner).path, "m/44'/60'/7'/1/9");
  });

  await t.test("each owner signs for their own agents", async () => {
    const { agent } = await owner.ok(setupArgs("legacy", "ledger", ["--path", paths.legacy]), ledger.env);
    assert.equal(agent.owner, chosen[2].address);
    assert.equal((await owner.ok(["revoke", "custom", "legacy"], ledger.env)).confirmations, 2);
    for (const name of ["custom", "legacy"]) assert.equal((await owner.status(name)).state, "revoked");
  });
});

test("a Ledger that is unplugged mid-signature, or swapped for another, loses nothing", async (t) => {
  const first = await plugIn(t, "ledger");
  await first.set({ answers: ["approve", "approve", "wait"] });
  const command = owner.start(setupArgs("unplugged", "ledger"), first.env);
  await first.waiting();
  await first.stop();
  const { error } = await resultOf(command);
  assert.equal(error.code, "disconnected");
  assert.match(error.message, /Plug it in again.*can be resumed/);

  const absent = await owner.refused(["resume"], first.env);
  assert.equal(absent.code, "unplugged");
  assert.match(absent.message, /No Ledger was found\. Plug it in/);

  const [stranger, again] = await Promise.all([plugIn(t, "ledger", { seed: seed("zoo") }), plugIn(t, "ledger")]);
  assert.equal((await owner.refused(["resume"], stranger.env)).code, "other_account");
  assert.deepEqual(await stranger.prompts(), []);

  // The statement was signed before, so only the transfer and the handoff are left.
  assert.equal((await owner.ok(["resume"], again.env)).confirmations, 2);
  assert.equal((await owner.status("unplugged")).state, "active");
});

test("a token that a Ledger can't show stops a readable order before its first signature", async (t) => {
  const ledger = await plugIn(t, "ledger");
  await owner.ok(["wallet", "add", "ledger"], ledger.env);
  await ledger.set({ forget: true });
  const { code } = await owner.refused(owner.setupArgs("blind", { wallet: "ledger", fund: ["1 WETH"] }), ledger.env);
  assert.deepEqual([code, await ledger.prompts()], ["blind_signing_off", []]);
  assert.match(owner.transcript.at(-1), /leave this token out, and send it from another wallet once/);
});

for (const kind of ["ledger", "trezor"]) {
  test(`Ctrl-C ends the wait for a ${kind}, and a late approval does nothing`, async (t) => {
    const device = await plugIn(t, kind, { seed: seed("act") });
    await owner.ok(setupArgs(`${kind}-kept`, kind), device.env);
    await device.set({ answers: ["wait"], forget: true });
    const command = owner.start(["revoke", `${kind}-kept`], device.env);
    await device.waiting();
    command.stop("SIGINT");
    const { error } = await resultOf(command);
    assert.equal(error.code, "cancelled");
    assert.match(error.message, /Nothing was signed/);

    // Only a Trezor can be told to clear its screen.
    if (kind === "ledger") await device.set({ answers: ["approve"] });
    assert.equal((await device.prompts())[0].outcome, kind === "ledger" ? "approved" : "cancelled");
    assert.equal((await owner.status(`${kind}-kept`)).state, "active");
    assert.deepEqual((await owner.ok(["status"])).openOrders, []);
  });
}

test("two commands take turns at one device", async (t) => {
  const ledger = await plugIn(t, "ledger");
  await ledger.set({ answers: ["wait"] });
  const first = owner.start(["wallet", "test", "ledger"], ledger.env);
  await ledger.waiting();
  const second = owner.start(["wallet", "test", "ledger"], ledger.env);
  await second.until("its wait", () => second.output.stderr.includes("Waiting for another Aegis Owner"));
  await ledger.set({ answers: ["approve"] });
  for (const command of [first, second]) assert.equal((await resultOf(command)).wallet.address, ledger.address);
});

test("a Trezor Model One takes its PIN as positions in its grid", async (t) => {
  const trezor = await plugIn(t, "trezor", { pin: "1234" });
  const args = ["wallet", "test", "trezor"];

  const unanswered = typing(new PassThrough(), args, trezor);
  await unanswered.until("the question", () => unanswered.output.stderr.includes("Positions:"));
  unanswered.stop("SIGINT");
  assert.equal((await resultOf(unanswered)).error.code, "cancelled");
  assert.equal((await resultOf(typing("12x4\n", args, trezor))).error.code, "invalid_pin");
  assert.equal((await resultOf(typing("9999\n", args, trezor))).error.code, "wrong_pin");
  assert.equal((await trezor.state()).pinAttempts, 1);

  const keyboard = new PassThrough();
  const command = typing(keyboard, args, trezor);
  keyboard.end(`${await command.until("the grid", async () => (await trezor.state()).pinPositions)}\n`);
  assert.equal((await resultOf(command)).wallet.address, trezor.address);
});

test("a passphrase is asked for once per order, and a mistyped one signs nothing", async (t) => {
  const trezor = await plugIn(t, "trezor", { passphrase: "hidden garden" });
  const setup = await resultOf(typing("hidden garden\n", setupArgs("hidden", "trezor"), trezor));
  assert.deepEqual([setup.confirmations, setup.agent.owner], [3, trezor.address]);
  assert.equal(setup.stderr.match(/The Trezor's passphrase/g).length, 1);
  assert.doesNotMatch(setup.stderr, /garden/);

  await trezor.set({ forget: true });
  const { error } = await resultOf(typing("hidden gardem\n", ["revoke", "hidden"], trezor));
  assert.equal(error.code, "other_account");
  assert.deepEqual(
    (await trezor.prompts()).map(({ fields }) => fields),
    [{ Passphrase: "hidden gardem" }],
  );

  // Any passphrase opens a wallet, so a setup can only warn that this one is new.
  const known = await wallets();
  await trezor.set({ answers: ["approve", "reject"] });
  const mistyped = await resultOf(typing("hidden gardem\n", setupArgs("astray", "trezor"), trezor));
  assert.match(mistyped.stderr, new RegExp(`This is a new owner, not .*${trezor.address}`));
  assert.deepEqual([mistyped.error.code, await wallets()], ["rejected", known]);
});

test("a Trezor Safe 3 takes its PIN and passphrase on its own screen", async (t) => {
  const trezor = await plugIn(t, "trezor", { model: "safe3", pin: "1234", passphrase: "hidden" });
  const { address, model, stderr } = await resultOf(typing("y\n", ["wallet", "add", "trezor"], trezor));
  assert.deepEqual([address, model], [trezor.address, "Trezor Safe 3"]);
  assert.doesNotMatch(stderr, /Positions|The Trezor's passphrase/);
});

test("a Trezor Safe 7 is recognised, and not supported yet", async (t) => {
  const trezor = await plugIn(t, "trezor", { model: "safe7" });
  const { code, message } = await owner.refused(["wallet", "add", "trezor"], trezor.env);
  assert.equal(code, "unsupported");
  assert.match(message, /Safe 7.*isn't supported yet/);
});
