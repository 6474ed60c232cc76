// A history that can't be read whole, and how the owner fills it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { DAY, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { roughProxy } from "../support/rough.mjs";
import { stretchedChain } from "../support/stretched.mjs";
import { newDesktop } from "./support/desktop.mjs";

const owner = await newOwner();
const { chain, tokens, rpcUrl } = await owner.practiceUp();
const base = await stretchedChain(chain);
const rpc = await roughProxy(base.url);
await owner.ok(["network", "set", "practice", "--rpc-url", rpc.url, "--agent-rpc-url", rpcUrl]);
const payer = await owner.hire("Payer");
const pay = (amount) => payer.does(transfer(tokens.USDC, PAYEE, usdc(amount)));
await pay("4");
await base.pass(2 * DAY);
await owner.activity();
await pay("6");
await base.pass(3 * DAY);
rpc.switches.noLogs = true;

const app = await (await newDesktop(owner)).openApp();

test("a gap is shown with its amount, and the spending as a least figure", async () => {
  await app.part("Payer").click("Spending and health");
  await app.see("Part of the history is missing", "Missing: 6 USDC that it spent", "At least 4 USDC in 30 days");
  await app.click("All its activity");
  await app.see(/Missing: 6 USDC that it spent\.\s+Payer · /, "Paid 4 USDC");
});

test("another RPC fills it, with its progress in view", async () => {
  const slow = await rpcProxy((await roughProxy(base.url, { logRange: 50_000 })).url);
  let [pages, release] = [0];
  const released = new Promise((resolve) => (release = resolve));
  slow.on.eth_getLogs = async (_, forward) => (++pages > 12 && (await released), forward());
  await app.click("Set an RPC…");
  await app.dialog.fill("Your RPC URL", slow.url);
  await app.dialog.click("Save");
  await app.see(/Reading the history, newest first: \d\d%/);
  release();
  await app.see("Paid 6 USDC");
  assert.doesNotMatch(await app.text(), /missing/);
});
