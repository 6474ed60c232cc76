// An owner who has closed the window and left, with only a phone.
import assert from "node:assert/strict";
import { test } from "node:test";

import { ntfyServer } from "../support/alerts.mjs";
import { transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { newDesktop } from "./support/desktop.mjs";

const owner = await newOwner();
const desktop = await newDesktop(owner);
const panel = await desktop.panel();
const states = async () => Object.fromEntries((await owner.ok(["status"])).agents.map(({ name, state }) => [name, state]));

test("an agent that drains is frozen, the phone is told, and its button stops the others", async () => {
  const practice = await owner.practiceUp();
  const drainer = await owner.hire("drainer", { policy: payerPolicy({ limit: { maxPerTx: "30 USDC" } }) });
  for (const name of ["second", "third"]) await owner.ok(owner.setupArgs(name));
  await owner.ok(["tripwires", "drainer", "--burst", "freeze"]);
  const phone = await (await ntfyServer()).phoneOf(owner);

  const app = await desktop.openApp();
  await app.part("drainer").see("Active");
  await desktop.closeWindow();
  await panel.notified(/Aegis Owner is still running/);

  await drainer.does(transfer(practice.tokens.USDC, PAYEE, usdc("29")));
  const alert = await phone.told(/A tripwire went off/);
  assert.match(alert.message, /drainer.*It is now frozen/s);
  assert.deepEqual(await states(), { drainer: "frozen", second: "active", third: "active" });

  await phone.press(alert);
  await phone.told(/Every agent is stopped/);
  assert.deepEqual(await states(), { drainer: "frozen", second: "frozen", third: "frozen" });
});
