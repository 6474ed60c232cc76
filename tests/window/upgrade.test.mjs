import assert from "node:assert/strict";
import { test } from "node:test";

import { usdc } from "../support/chain.mjs";
import { newOwner, traderPolicy, VERSION_1, VERSION_2 } from "../support/owner.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describeHandoff, sign } from "./support/steps.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
owner.makeAgentsOn(VERSION_1);
await owner.ok(owner.setupArgs("payer"));
await owner.ok(owner.setupArgs("trader", { policy: traderPolicy() }));
owner.makeAgentsOn(VERSION_2);
const app = await (await newDesktop(owner)).openApp();

test("the window says who should move and why, moves them, and asks for a new stop card", async () => {
  await app.see("2 agents are on older contracts", "1 of them can lose more");
  await app.click("Upgrade…");
  await app.see(/trader.*At risk.*price floor can be fooled.*payer/s);
  await app.click("Continue");
  await describeHandoff(app);
  await app.see("Close the old accounts", "print it again");
  await sign(app);
  await app.at("The handoffs are saved");
  await app.click("Back to your agents");
  await app.at("Print your stop card again");
  await app.click("Done");
  await app.part("trader").see("100 USDC");
  const { agents, upgrades } = await owner.ok(["status"]);
  assert.deepEqual(upgrades, []);
  for (const { account } of agents) assert.equal(await chain.balanceOf(account, tokens.USDC), usdc("100"));
});
