// The real Ledger app, in Speculos.
import assert from "node:assert/strict";
import { test } from "node:test";

import { bareChain, eth, PRACTICE_CHAIN_ID, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describeHandoff, describePayer, finish, nameAgent, sign } from "./support/steps.mjs";

const ledger = await emulatedWallet("ledger");
const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
// With no passphrase here and no keychain on its bus, the app has to ask for one.
const app = await (await newDesktop(owner)).openApp({ ...ledger.env, AEGIS_OWNER_PASSPHRASE: undefined });
const bare = await bareChain(84532);
const squeezed = (text) => text.replace(/\s/g, "");

/** Checks that the window shows every value that the Ledger's screens do, and returns those. */
async function compareScreens() {
  const { fields } = (await ledger.waiting()).prompts.at(-1);
  await app.at("Confirm on your Ledger");
  assert.ok(Object.keys(fields).length > 0);
  const shown = squeezed(await app.text());
  for (const [label, value] of Object.entries(fields)) assert.ok(shown.includes(squeezed(label + value)), label);
  return fields;
}

test("the device's accounts are listed on three path schemes, with their balances", async () => {
  await chain.setBalance({ address: ledger.address, value: eth("1.25") });
  await app.click("Set up an agent");
  await app.click("Ledger");
  await app.click("Use another account on the device");
  await app.click("List its accounts");
  await app.see(/Ledger Live, Trezor Suite and MetaMask\s+1\.25 ETH/, "m/44'/60'/1'/0/0", "m/44'/60'/0'/0 · Legacy");
  await app.click(ledger.address);
});

test("the window shows the address to compare while the Ledger asks for it", async () => {
  await ledger.set({ answers: ["wait"] });
  await app.click("Connect Ledger");
  await app.see(`Check that the Ledger shows ${ledger.address}`);
  await ledger.set({ answers: ["approve"] });
  await nameAgent(app, "Careful");
  await describePayer(app);
});

test("signing in words is the default, and the review counts the confirmations either way", async () => {
  await app.see(/You confirm\s+4 times/, "Confirmation 4 of 4", "By the guardian", "100 tUSDC");
  await app.click("Sign directly");
  await app.see(/You confirm\s+3 times/, "needs blind signing");
  assert.doesNotMatch(await app.text(), /By the guardian/);
  await app.click("Sign in words");
  await app.see(/You confirm\s+4 times/);
});

test("a Ledger that refuses to sign directly is offered words", async () => {
  await ledger.set({ forget: true });
  await app.click("Sign directly");
  await app.see(/You confirm\s+3 times/);
  await sign(app, "Ledger");
  await app.see("This didn’t finish", "Blind signing is off", "Nothing was signed");
  assert.doesNotMatch(await app.text(), /leave out/);
  await app.click("Sign in words");
  await app.see(/You confirm\s+4 times/);
});

test("a token that the Ledger can't show is named as it is chosen, and stops the order before its first signature", async () => {
  await app.click("Back");
  await app.click("Other assets");
  assert.doesNotMatch(await app.text(), /can’t show/);
  await app.fill("WETH to send", "1");
  await app.see("Your Ledger can’t show WETH", "Once the account exists");
  await app.click("Review");
  await app.see("leave this amount blank");
  await sign(app, "Ledger");
  await app.see("This didn’t finish", "leave out the token", "Nothing was signed");
  assert.doesNotMatch(await app.text(), /Sign in words/);
  assert.deepEqual(await ledger.prompts(), []);
  await app.click("Back");
  await app.click("Leave it out");
  assert.equal(await app.valueOf("WETH to send"), "");
  await app.click("Review");
});

test("with blind signing off, the Ledger shows the limits in the window's words", async () => {
  await ledger.set({ answers: ["wait"] });
  await sign(app, "Ledger");
  const statement = squeezed((await compareScreens()).Message);
  for (const words of ["USDC: [10] each, [30] a day", PAYEE]) assert.ok(statement.includes(squeezed(words)), statement);
});

test("a rejection on the device loses nothing", async () => {
  await ledger.set({ answers: ["reject"] });
  await app.at("Rejected on the device");
  await app.click("Back");
  assert.equal(await app.valueOf("USDC to send"), "100");
  await app.click("Review");
  await app.see("10 USDC at a time");
});

test("trying again after a rejection halfway repeats nothing", async () => {
  const sentBefore = await chain.nonceOf(ledger.address);
  await ledger.set({ answers: ["approve", "approve", "approve", "reject"], forget: true });
  await sign(app, "Ledger");
  await app.at("Rejected on the device");
  await ledger.set({ answers: ["approve"] });
  await app.click("Try again");
  await app.see(/You confirm\s+Once/);
  assert.doesNotMatch(await app.text(), /Sign directly/);
  await sign(app, "Ledger");
  await app.click("Continue to the handoff");
  assert.equal(await chain.nonceOf(ledger.address), sentBefore + 3);
});

test("the handoff is signed by the Ledger", async () => {
  const zip = await describeHandoff(app);
  await finish(app, "Ledger");
  assert.equal((await owner.ok(["verify", zip])).signer, ledger.address);
  assert.equal(await ledger.approvals(), 5);
});

test("funding with a token that it can't show offers the account's address instead", async () => {
  await app.part("Careful").click("Fund");
  const address = new RegExp(`The account’s address\\s+${(await owner.status("Careful")).account}`);
  await app.click("Other assets");
  await app.fill("WETH to send", "1");
  await app.see("Your Ledger can’t show WETH", address);
  await app.click("Review");
  await app.see("You confirm", address);
  await app.click("Back");
  await app.click("Cancel");
});

test("one confirmation revokes and takes everything back", async () => {
  await app.part("Careful").click("Revoke");
  await app.click("Review");
  await finish(app, "Ledger");
  await app.part("Careful").see("Revoked");
  assert.equal(await ledger.approvals(), 6);
  assert.equal(await chain.balanceOf(ledger.address, tokens.USDC), usdc("100000"));
});

test("a network where the agent's tools can't execute says so", async () => {
  await app.click("New agent");
  await app.click("Continue");
  await app.click("Add a network");
  await app.fill("Network name", "unknown-chain");
  await app.fill("Your RPC URL", (await bareChain(31337)).rpcUrl);
  await app.click("Save");
  await app.see("The agent’s tools can’t execute here");
});

test("an RPC on the wrong chain is refused, and its URL stays in the field", async () => {
  await app.click("Change RPC");
  await app.fill("Your RPC URL", chain.rpcUrl);
  await app.click("Save");
  await app.dialog.see("31337", String(PRACTICE_CHAIN_ID));
  assert.equal(await app.valueOf("Your RPC URL"), chain.rpcUrl);
  await app.dialog.click("Cancel");
});

test("first use of a network deploys the contracts, and a new passphrase is asked for twice", async () => {
  await bare.setBalance({ address: ledger.address, value: eth("1") });
  await app.click("Add a network");
  await app.fill("Network name", "my-node");
  await app.fill("Your RPC URL", bare.rpcUrl);
  await app.click("Save");
  await app.see("my-node via", "You are the first to use this network");
  assert.doesNotMatch(await app.text(), /Practice · no real money/);

  await nameAgent(app, "Pioneer");
  await app.fill("Most at a time", "0.01");
  await app.fill("Most in a day", "0.03");
  await app.fill("Who may be paid", PAYEE);
  await app.click("Continue");
  await app.fill("ETH to send", "0.1");
  await app.click("Review");
  await app.fill("Passphrase", "a long passphrase for agent keys");
  await app.fill("The same again", "a long passphrase for agent key");
  await app.dialog.click("Continue");
  await app.noteOn("The same again", "differ");
  await app.fill("The same again", "a long passphrase for agent keys");
  await app.dialog.click("Continue");
  await app.see("First use", "The guardian is short of gas");
  await sign(app, "Ledger");
  await app.click("Continue to the handoff");
  await app.click("Later");
  await app.part("Pioneer").see("Active", "my-node", "0.1 ETH");
});

test("a guardian that someone else has used is shown as stolen, and can be replaced", async () => {
  const [{ address }] = (await owner.ok(["guardian", "status", "--network", "my-node"])).guardians;
  await bare.setNonce({ address, nonce: (await bare.nonceOf(address)) + 1 });
  const card = app.part("Guardian on my-node");
  await card.refreshUntil("May be stolen");
  await card.click("Manage…");
  await app.click("Replace…");
  assert.doesNotMatch(await app.text(), /Refill…/);
  await app.dialog.click("Replace");
  await app.see("Can’t freeze", "This computer: not named yet", address);
});
