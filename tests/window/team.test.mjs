// The team's screens, and a change of owner that the owner didn't ask for.
import assert from "node:assert/strict";
import { test } from "node:test";

import { call, newAddress } from "../support/chain.mjs";
import { newOwner } from "../support/owner.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { finish, sign } from "./support/steps.mjs";

const owner = await newOwner();
const { chain } = await owner.practiceUp();
const { agent } = await owner.ok(owner.setupArgs("payer"));
const [member, recovery] = [newAddress(), newAddress()];
await owner.ok(["owner", "recovery", recovery, "--network", "practice", "--wallet", "practice"]);
const app = await (await newDesktop(owner)).openApp();

test("a member is added, and the recovery address's request is seen and cancelled", async () => {
  await app.click("Settings");
  await app.click("Team…");
  await app.click("Add a member…");
  await app.fill("Their address", member);
  await app.click("They may approve held actions");
  await app.fill("Most at a time", "200 USDC");
  await app.fill("Most in a day", "500");
  await app.click("Review");
  await sign(app);
  await app.click("Back to the team");
  await app.see(member, "Can freeze, and approve 200 USDC at a time and 500 USDC a day", recovery);
  await app.click("Back");

  const hub = await chain.read(agent.account, "hub() returns (address)");
  await chain.sendAsStranger(call(hub, "recover(address,address)", [agent.owner, recovery]), recovery);
  await app.see("A change of owner", "Your agents are changing owner");
  await app.click("Dismiss");
  await app.click("Cancel it…");
  await finish(app);
  assert.equal((await owner.ok(["members", "list"])).teams[0].change, null);
});
