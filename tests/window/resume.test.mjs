import assert from "node:assert/strict";
import { test } from "node:test";

import { newAddress, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { sign, startAgent } from "./support/steps.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const desktop = await newDesktop(owner);
const agentKey = newAddress();
let app = await desktop.openApp();

async function restart() {
  await app.close();
  app = await desktop.openApp();
}

test("the wizard reopens where it was, with everything that was typed", async () => {
  await startAgent(app, "Patient");
  await app.click("Back");
  await app.click("It has its own key");
  await app.fill("The agent’s address", agentKey.toLowerCase());
  await app.noteOn("The agent’s address", agentKey);
  await app.click("Continue");
  await app.fill("Most at a time", "4,5");
  await app.fill("Who may be paid", PAYEE);
  await app.click("Continue");
  await app.fill("USDC to send", "12");
  await app.click("Review");
  await app.see("You confirm");

  await restart();
  await app.part("Patient").click("Continue setup");
  await app.see("You confirm", "4.5 USDC at a time", "+12 USDC");
  await app.click("Back");
  await app.click("Back");
  assert.equal(await app.valueOf("Most at a time"), "4,5");
  await app.click("Continue");
  await app.click("Review");
});

test("a setup that was closed with a transaction in flight is finished, and nothing is sent twice", async () => {
  const sentBefore = await chain.nonceOf(practice.owner);
  await chain.setAutomine(false);
  await sign(app);
  await app.at("Working on it");
  await until("the first transaction", async () => (await chain.nonceOf(practice.owner)) > sentBefore);

  await restart();
  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
  await app.click("Continue setup");
  await app.see(/You confirm\s+2 times/);
  await sign(app);
  await app.click("Continue to the handoff");
  await app.click("Later");
  await app.part("Patient").see("Active", "12 USDC", "can’t start without one");

  assert.equal((await chain.nonceOf(practice.owner)) - sentBefore, 3);
  assert.equal((await owner.status("Patient")).signer, agentKey);
});

test("an order that was cancelled halfway waits on the home screen, and is finished from there", async () => {
  const { account } = await owner.status("Patient");
  const sentBefore = await chain.nonceOf(practice.owner);
  await app.part("Patient").click("Fund");
  await app.fill("USDC to send", "3");
  await app.click("Review");
  await chain.setAutomine(false);
  await sign(app);
  await until("the transaction", async () => (await chain.nonceOf(practice.owner)) > sentBefore);
  await app.click("Stop waiting");
  await app.at("Sent, but not confirmed yet");

  await restart();
  await app.see("Unfinished order");
  await app.click("Finish");
  await app.see(/You confirm\s+Nothing more/);
  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
  await app.click("Finish");
  await app.click("Back to your agents");
  await app.part("Patient").see("15 USDC");
  assert.equal(await chain.balanceOf(account, tokens.USDC), usdc("15"));
});

/** Sends the account USDC in a transaction that isn't mined. */
async function fundAndGetStuck(amount) {
  await app.part("Patient").click("Fund");
  await app.fill("USDC to send", amount);
  await app.click("Review");
  await chain.setAutomine(false);
  await sign(app);
  await app.click("Stop waiting");
  await app.at("Sent, but not confirmed yet");
}

const waitingTransactions = async () => (await chain.getBlock({ blockTag: "pending" })).transactions;

/** Signs the replacement that is under review, and mines it. */
async function replaceAndMine(stuck) {
  await sign(app);
  await until("the replacement", async () => (await waitingTransactions()).some((hash) => hash !== stuck));
  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
  await assert.rejects(chain.getTransactionReceipt({ hash: stuck }));
}

test("a stuck transaction is sped up, and pays once", async () => {
  await fundAndGetStuck("5");
  const [stuck] = await waitingTransactions();
  await app.click("Speed up");
  await app.see("Again, with a higher fee");
  await replaceAndMine(stuck);
  await app.click("Back to your agents");
  await app.part("Patient").see(/Balance.*\b20 USDC/s);
});

test("a stuck transaction is cancelled from the home screen, and pays nothing", async () => {
  await fundAndGetStuck("7");
  const [stuck] = await waitingTransactions();
  await app.click("Finish later");
  await app.part("Fund Patient").click("Cancel it");
  await replaceAndMine(stuck);
  await app.at("The order is cancelled");
  await app.click("Close");
  await app.part("Patient").see(/Balance.*\b20 USDC/s);
  assert.doesNotMatch(await app.text(), /Unfinished order/);
});

test("a draft can be discarded", async () => {
  await startAgent(app, "Abandoned");
  await app.click("Save and close");
  await app.part("Abandoned").click("Discard");
  await app.dialog.click("Discard");
  await app.see("New agent");
  assert.doesNotMatch(await app.text(), /Abandoned/);
});

test("an agent whose network doesn't answer is unknown, with its age, and never at zero", async () => {
  await practice.server.stop();
  const card = app.part("Patient");
  await card.refreshUntil("Unknown", "It may still be able to spend", /Last read .* ago/);
  await card.see("It was then active", /Balance when last read.*\b20 USDC/s);
  assert.doesNotMatch(await card.text(), /Active|Left to spend today/);
});
