// After a stop, the owner sees what each agent did before deciding.
import assert from "node:assert/strict";
import { test } from "node:test";

import { bareChain, DAY } from "../support/chain.mjs";
import { guardedFleet } from "../support/fleet.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { roughProxy } from "../support/rough.mjs";
import { pays } from "../support/watch.mjs";
import { newDesktop } from "./support/desktop.mjs";

const [owner, chain] = [await newOwner(), await bareChain(31001)];
const rpc = await roughProxy(chain.rpcUrl);
await chain.jumpToHour(6);
const { accounts } = await guardedFleet(owner, chain, { network: "far", count: 12, rpcUrl: rpc.url });
for (let day = 0; day < 3; day += 1) {
  for (const index of [3, 6]) await pays(chain, accounts[index], "0.1");
  await chain.increaseTime({ seconds: day < 2 ? DAY : 2 * DAY });
}
await pays(chain, accounts[3], "0.1");
await pays(chain, accounts[6], "0.5");
await owner.activity();
await owner.ok(["tripwires", "agent-2", "--burst", "freeze"]);
const desktop = await newDesktop(owner);
const app = await desktop.openApp();

test("the agents that did something unusual come first, and a gap shows as a gap", async () => {
  await app.part("agent-1").see("Watched");
  await pays(chain, accounts[1], "0.9");
  await app.see("It is now frozen");
  await app.click("Dismiss");
  await owner.activity();
  rpc.switches.noLogs = true;
  await pays(chain, accounts[10], "0.2");
  await app.click("Stop all");
  await app.dialog.click("Decide what’s next");
  await app.see(
    "2 of 12 agents did something unusual",
    /agent-2.*Spent 0.9 ETH of its 1 ETH a day.*agent-7.*Spent 0.5 ETH, 5 times its usual 0.1 ETH.*agent-11.*Missing: 0.2 ETH.*agent-4/s,
  );
  assert.doesNotMatch(await app.text(), /Did nothing.*agent-4/s);
});

test("for one agent, its payees are in view", async () => {
  await app.click("Later");
  await app.part("agent-2").click("Unfreeze…");
  await app.see(new RegExp(`agent-2.*${PAYEE}\\s+New\\s+1 payment\\s+0.9 ETH`, "s"));
});
