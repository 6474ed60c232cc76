import assert from "node:assert/strict";
import { test } from "node:test";

import { bareChain } from "../support/chain.mjs";
import { guardedFleet } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { newDesktop } from "./support/desktop.mjs";

const owner = await newOwner();
await guardedFleet(owner, await bareChain(31001), { network: "many", count: 5 });
const desktop = await newDesktop(owner);
const panel = await desktop.panel();
const app = await desktop.openApp();

test("many agents that are low on gas make one notification", async () => {
  await app.see("5 agents are low on gas");
  await panel.notified(/agent-\d is low on gas\. Payments left: about 0\. And 4 more\./);
  assert.equal(panel.output.stdout.match(/Payments left/g).length, 1);
});
