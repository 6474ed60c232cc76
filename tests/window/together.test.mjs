// The window and the command line, at work on the same data folder at the same time.
import assert from "node:assert/strict";
import { test } from "node:test";

import { usdc } from "../support/chain.mjs";
import { newOwner } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { finish, sign } from "./support/steps.mjs";

const WAITING = "Waiting for another Aegis Owner";

const owner = await newOwner();
const { chain, tokens, owner: ownerAddress } = await owner.practiceUp();
const app = await (await newDesktop(owner)).openApp();
const card = app.part("shared");

const balance = async () => chain.balanceOf((await owner.status("shared")).account, tokens.USDC);
const sent = () => until("a transaction", async () => (await chain.waiting()).length > 0);

async function reviewFunding(amount) {
  await card.click("Fund");
  await app.fill("USDC to send", amount);
  await app.click("Review");
  await app.see(`+${amount} USDC`);
}

async function mine() {
  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
}

test("an agent that a command sets up appears in the open window, unasked", async () => {
  await app.see("Set up an agent");
  await owner.ok(owner.setupArgs("shared"));
  await card.see("Active", "100 USDC");
});

test("the window waits for a command's order, reviews its own afresh, and each pays once", async () => {
  const sentBefore = await chain.nonceOf(ownerAddress);
  await reviewFunding("2");
  await chain.setAutomine(false);
  const command = owner.start(["fund", "shared", "--fund", "5 USDC"]);
  await sent();
  await sign(app);
  await app.see(WAITING);

  await mine();
  assert.equal((await command.ended).status, 0);
  await app.see("this is a fresh review");
  await finish(app);
  await card.see("107 USDC");
  assert.equal(await chain.nonceOf(ownerAddress), sentBefore + 2);
});

test("a command that resumes the window's running order waits for it, and repeats nothing", async () => {
  const sentBefore = await chain.nonceOf(ownerAddress);
  await reviewFunding("3");
  await chain.setAutomine(false);
  await sign(app);
  await sent();
  const command = owner.start(["resume"]);
  await command.until("it waits", () => command.output.stderr.includes(WAITING));

  await mine();
  await app.click("Back to your agents");
  await command.ended;
  assert.equal(await balance(), usdc("110"));
  assert.equal(await chain.nonceOf(ownerAddress), sentBefore + 1);
  assert.deepEqual((await owner.ok(["status"])).openOrders, []);
});

test("a command's freeze waits for no order of the window's, which then shows it", async () => {
  await owner.ok(["guardian", "fund", "0.01 ETH", "--network", "practice", "--wallet", "practice"]);
  await reviewFunding("4");
  await chain.setAutomine(false);
  await sign(app);
  await sent();
  const command = owner.start(["freeze", "--all"]);
  await command.until("the stop is sent", async () => (await chain.waiting()).length === 2);

  await mine();
  assert.equal((await command.ended).status, 0);
  await app.click("Back to your agents");
  await card.see("Frozen", "114 USDC");
});
