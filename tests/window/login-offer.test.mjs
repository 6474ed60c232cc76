import assert from "node:assert/strict";
import { test } from "node:test";

import { eth, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner } from "../support/owner.mjs";
import { sepoliaLike } from "../support/sepolia.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describeHandoff, sign } from "./support/steps.mjs";

const [chain, trezor] = await Promise.all([sepoliaLike(), emulatedWallet("trezor")]);
await chain.setBalance({ address: trezor.address, value: eth("10") });
await chain.giveUsdc(trezor.address, usdc("1000"));
const owner = await newOwner(trezor.env);
// Before the window opens, so that it never asks the preset's own RPCs.
await owner.ok(["network", "set", "sepolia", "--rpc-url", chain.rpcUrl]);
await owner.ok(owner.setupArgs("payer", { network: "sepolia", wallet: "trezor" }));
const desktop = await newDesktop(owner);
const app = await desktop.openApp(trezor.env);

test("the first handoff that the window saves on a real network offers to start at login, once", async () => {
  await app.part("payer").click("More…");
  await app.click("Rotate…");
  await describeHandoff(app);
  await sign(app, "Trezor");

  await app.click("Start when I log in");
  await app.see("will start when you log in");
  assert.equal(await app.invoke("starts_at_login"), true);
  await app.invoke("start_at_login", { enabled: false });
  assert.equal(await app.invoke("offers_login"), false);
});
