import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { installAgent, NOT_PERMITTED, OVER_A_LIMIT } from "../support/agent.mjs";
import { eth, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { chooseOwnGas, describeHandoff, finish, sign, startAgent } from "./support/steps.mjs";

const owner = await newOwner();
// This only picks a free port: the app itself starts the network that the tests use.
const { chain, tokens, server, owner: ownerAddress } = await owner.practiceUp();
await server.stop();

const app = await (await newDesktop(owner)).openApp();
const card = app.part("Invoices");
const zip = owner.home.path("invoices-handoff.zip");
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
let agent;

test("the app opens with the practice network ready", async () => {
  await app.see("The practice network is ready");
  assert.equal(await chain.balanceOf(ownerAddress, tokens.USDC), usdc("100000"));
});

test("the limits are put into words as they are typed", async () => {
  await startAgent(app, "Invoices");
  await app.fill("Most at a time", "7,5");
  await app.fill("Who may be paid", PAYEE);
  await app.see(/7\.5 USDC at a time/, "Practice · no real money");
  await app.fill("Most at a time", "10");
  await app.fill("Most in a day", "30");
  await app.see(/10 USDC at a time and 30/);
});

test("one confirmation creates and funds the account, and its token and the guardian add one each", async () => {
  await app.click("Continue");
  await chooseOwnGas(app);
  await app.fill("USDC to send", "100");
  await app.click("Other assets");
  await app.fill("ETH to send", "0.5");
  await app.fill("Gas for the agent key", "0.01");
  await app.click("EntryPoint deposit");
  await app.fill("Deposit", "0.005");
  await app.click("Review");
  await app.see(/You confirm\s+3 times/, /10 USDC at a time and 30/, "+100 USDC", "+0.5 ETH");

  const sentBefore = await chain.nonceOf(ownerAddress);
  await sign(app);
  await app.at("Done");
  assert.equal((await chain.nonceOf(ownerAddress)) - sentBefore, 3);
});

test("the handoff replaces a file only when told to", async () => {
  writeFileSync(zip, "something else");
  await app.click("Continue to the handoff");
  assert.equal(await describeHandoff(app), zip);
  await app.dialog.click("Keep it");
  assert.equal(readFileSync(zip, "utf8"), "something else");

  await app.click("Review");
  await app.dialog.click("Replace");
  await sign(app);
  await app.see("Paste this message to the agent", zip);
  assert.equal((await owner.ok(["verify", zip])).signer, ownerAddress);
  await app.click("Back to your agents");
  await card.see("Active", "100 USDC", "30 USDC of 30 USDC");
});

test("the released tools install it, pay 10.000000 USDC, and are denied 10.000001", async () => {
  agent = await installAgent(zip);
  assert.equal((await agent.check()).status, "pass");
  await agent.does(pay("10.000000"));
  assert.equal(await agent.isDenied(pay("10.000001")), OVER_A_LIMIT);
  assert.equal(await chain.balanceOf(PAYEE, tokens.USDC), usdc("10"));
  await card.refreshUntil("90 USDC", "20 USDC of 30 USDC");
});

test("Fund adds to the account", async () => {
  await card.click("Fund");
  await app.click("Fund it from another wallet or an exchange");
  await app.see(agent.account);
  await app.fill("USDC to send", "25.50");
  await app.click("Review");
  await app.see("+25.5 USDC");
  await finish(app);
  await card.see("115.5 USDC");
  assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("115.5"));
});

test("Change limits starts from the chain's, and the same handoff then keeps to the new ones", async () => {
  await card.click("Change limits");
  await app.holds("Most in a day", "30");
  await app.fill("Most at a time", "15");
  await app.click("More limits");
  await app.click("Ask me first");
  await app.fill("From this amount up", "12");
  await app.click("Review");
  await finish(app);
  await card.see("15 USDC at a time");
  await agent.isDenied(pay("12"));
});

test("a held payment goes through once the owner approves it", async () => {
  await card.click("More…");
  await app.click("Open a request…");
  const request = owner.home.write("request.json", readFileSync(agent.requestFile(pay("12")), "utf8"));
  await app.chooseFile("Open an agent's request", request);
  await app.see("now waits for you");
  await app.click("Back");
  await app.see("Invoices asks to spend 12 USDC", PAYEE);
  await app.click("Approve…");
  await finish(app);
  await agent.does(pay("12"));
  assert.equal(await chain.balanceOf(PAYEE, tokens.USDC), usdc("22"));
});

test("after Revoke the next payment is denied", async () => {
  await card.click("Revoke");
  await app.click("Only revoke");
  await app.click("Review");
  await finish(app);
  await card.see("Revoked", "103.5 USDC");
  assert.equal(await agent.isDenied(pay("1")), NOT_PERMITTED);
});

test("Withdraw takes back everything, the deposit included", async () => {
  assert.equal(await chain.depositOf(agent.account), eth("0.005"));
  const ethBefore = await chain.balanceOf(ownerAddress);
  await card.click("Withdraw");
  await finish(app);
  await card.see("The account is empty");

  assert.equal(await chain.balanceOf(agent.account), 0n);
  assert.equal(await chain.depositOf(agent.account), 0n);
  assert.equal(await chain.balanceOf(ownerAddress, tokens.USDC), usdc("99978"));
  const fees = await chain.feesOf((await chain.getBlock()).transactions);
  assert.equal(await chain.balanceOf(ownerAddress), ethBefore + eth("0.505") - fees);
});

test("closing the app stops its practice network", async () => {
  await app.close();
  await until("the network to stop", () =>
    chain.getChainId().then(
      () => false,
      () => true,
    ),
  );
});
