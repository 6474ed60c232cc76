import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { createWalletClient, http } from "viem";
import { privateKeyToAccount } from "viem/accounts";

import { installAgent } from "../support/agent.mjs";
import { eth, newAddress, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describeHandoff, finish, sign } from "./support/steps.mjs";

const owner = await newOwner();
const { chain, tokens, owner: ownerAddress } = await owner.practiceUp();
const first = await owner.hire("first");
await owner.ok(owner.setupArgs("second"));
const [{ address: guardian }] = (await owner.ok(["guardian", "status"])).guardians;

const desktop = await newDesktop(owner);
const panel = await desktop.panel();
let app = await desktop.openApp();

const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
const states = async () => (await owner.ok(["status"])).agents.map(({ state }) => state);
let rotated;

async function unfreezeAsIs() {
  await app.dialog.click("Decide what’s next");
  await app.click("Unfreeze as is");
  await app.click("Continue");
  await app.click("Sign with practice wallet");
  await app.see("If that key has leaked", "Tick every box");
  await finish(app);
}

test("Stop all works over an open dialog, and says stopped only once the chain does", async () => {
  await first.does(pay("4"));
  await app.part("first").click("More…");
  await app.click("Edit…");
  await app.fill("Note", "Pays the invoices");
  await chain.setAutomine(false);
  await app.dialog.click("Stop all");
  await app.dialog.see("Stopping every agent", "Sent 0x");
  assert.doesNotMatch(await app.dialog.text(), /stopped/i);

  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
  await app.dialog.see("Every agent is stopped", /first\s+Stopped\s+second\s+Stopped/);
  assert.deepEqual(await states(), ["frozen", "frozen"]);
});

test("what was open is still there afterwards", async () => {
  await app.dialog.click("Close");
  assert.equal(await app.valueOf("Note"), "Pays the invoices");
  await app.dialog.click("Save");
  await app.part("first").see("Frozen", "Pays the invoices");
});

test("the incident report says what the agent moved, and when it was stopped", async () => {
  const path = owner.home.path("report.txt");
  await app.part("first").click("More…");
  await app.click("Save a report…");
  await app.chooseFile("Save the report", path);
  await app.see(`Saved as ${path}`);
  assert.match(readFileSync(path, "utf8"), new RegExp(`4 USDC to ${PAYEE}.*STOPPED: frozen`, "s"));
  await app.click("Back");
});

test("one order rotates and unfreezes both: the old handoff stops working and the new one pays", async () => {
  await app.click("Decide…");
  await app.see("Go on with new keys");
  await app.click("Continue");
  await app.at("New keys for 2 agents");
  const folder = await describeHandoff(app);
  await sign(app);
  await app.at("The handoffs are saved");
  await app.click("Back to your agents");
  await app.part("first").see("Active", "Gas left on an old key");

  await first.isDenied(pay("1"));
  rotated = await installAgent(`${folder}/first-handoff.zip`);
  await rotated.does(pay("1"));
  assert.equal((await owner.ok(["verify", `${folder}/second-handoff.zip`])).agent.name, "second");
});

test("a tripwire freezes the agent as soon as it can, lets no restart come between, and tells the desktop and the window", async () => {
  await app.part("first").click("More…");
  await app.click("A stray transaction: Freeze");
  await app.click("Back");
  await app.part("first").see("Watched");

  const account = privateKeyToAccount(rotated.settings.AEGIS_SIGNER_PRIVATE_KEY);
  const key = createWalletClient({ account, transport: http(chain.rpcUrl) });
  await chain.setBalance({ address: account.address, value: eth("1") });
  const gas = await chain.balanceOf(guardian);
  await chain.setBalance({ address: guardian, value: 0n });
  await chain.receiptOf(await key.sendTransaction({ chain: null, to: PAYEE, gas: 21_000n }));
  await app.see("It is NOT frozen yet");
  assert.equal((await app.invoke("restart")).code, "busy");
  await chain.setBalance({ address: guardian, value: gas });
  await app.see("A tripwire went off", "It is now frozen");
  await app.part("first").see("Frozen");
  await panel.notified(/A tripwire went off.*first used its key/s);
  assert.deepEqual(await states(), ["frozen", "active"]);
});

test("the tray's Stop all freezes the rest, and unfreezing as is needs its warning accepted", async () => {
  await panel.choose("Stop all agents");
  await app.dialog.at("Every agent is stopped");
  await panel.notified(/Every agent is stopped/);
  assert.deepEqual(await states(), ["frozen", "frozen"]);
  await app.dialog.click("Close");
  await app.part("first").click("More…");
  await app.click("A stray transaction: Off");
  await app.click("Dismiss");
  await app.click("Stop all");
  await unfreezeAsIs();
  assert.deepEqual(await states(), ["active", "active"]);
});

test("with the guardian drained, Stop all goes straight to the wallet's plain transfer", async () => {
  await chain.setBalance({ address: guardian, value: 0n });
  await app.part("Guardian on Practice").refreshUntil("Out of gas");
  await chain.setAutomine(false);
  await app.click("Stop all");
  await app.dialog.see("Stop them with your wallet", "has too little gas", "May still be running");
  const [, hub] = /send zero to this address\s+(0x\w{40})/.exec(await app.dialog.text());
  const waiting = async () => (await chain.getBlock({ blockTag: "pending", includeTransactions: true })).transactions[0];
  const { from, to, value, input } = await until("the transfer", waiting);
  assert.deepEqual([from, to, value, input], [ownerAddress.toLowerCase(), hub.toLowerCase(), 0n, "0x"]);

  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
  await app.dialog.see("Every agent is stopped", "without your wallet");
  const card = owner.home.path("card.html");
  await app.dialog.click("Save the card…");
  await app.chooseFile("Save the stop card", card);
  await app.dialog.see(`Saved as ${card}`);
  assert.ok(readFileSync(card, "utf8").includes(hub));
  await unfreezeAsIs();
});

test("a stop that nobody can pay for stands on the home screen, and the wallet then stops that agent alone", async () => {
  const balance = await chain.balanceOf(ownerAddress);
  await chain.setBalance({ address: ownerAddress, value: 0n });
  await app.part("first").click("Freeze");
  await app.dialog.see("first may still be running", "too little for the fee");
  await app.dialog.click("Close");
  await app.see("Not stopped yet on Practice", "first may still be running");

  await chain.setBalance({ address: ownerAddress, value: balance });
  await app.click("Use my wallet");
  await app.dialog.at("first is stopped");
  assert.deepEqual(await states(), ["frozen", "active"]);
  await unfreezeAsIs();
  assert.doesNotMatch(await app.text(), /Not stopped yet/);
  await chain.setBalance({ address: guardian, value: 0n });
});

test("the guardian is refilled, and another is added and removed", async () => {
  const server = newAddress();
  async function signAndReturn() {
    await sign(app);
    await app.click("Back to the guardian");
  }
  await app.part("Guardian on Practice").click("Manage…");
  await app.click("Refill…");
  await signAndReturn();
  await app.see("Ready");
  await app.fill("Another guardian’s address", server);
  await app.click("Add guardian…");
  await app.see(new RegExp(`Besides you, only .*${server}.* can then freeze`));
  await signAndReturn();
  await app.click(`Remove ${server}`);
  await signAndReturn();
  await app.see(guardian);
  assert.doesNotMatch(await app.text(), new RegExp(server));
});

test("with a damaged database, Stop all still stops every agent", async () => {
  await app.close();
  const putBack = owner.setJournalAside();
  writeFileSync(`${owner.dataDir}/journal.sqlite`, "no database".repeat(1000));

  app = await desktop.openApp();
  await app.at("Your agents couldn’t be listed");
  await app.click("Settings");
  await app.see("Updates are off", /support bundle/i);
  await app.click("Stop all");
  await app.dialog.see("Every agent is stopped", /first\s+Stopped\s+second\s+Stopped/);
  await app.close();
  putBack();
  assert.deepEqual(await states(), ["frozen", "frozen"]);
});

test("an agent with money can't be removed, until one confirmation has revoked and emptied both", async () => {
  app = await desktop.openApp();
  await app.part("second").click("More…");
  await app.click("Remove");
  await app.see("second still holds 100 USDC");
  await app.click("Back");

  await app.click("Decide…");
  await app.click("Revoke for good");
  await app.click("Continue");
  await app.click("Review");
  await app.see(/You confirm\s+Once/, "+195 USDC");
  await finish(app);
  await app.part("second").click("More…");
  await app.click("Remove");
  await app.part("first").see("Revoked");
  assert.deepEqual(await states(), ["revoked"]);
});
