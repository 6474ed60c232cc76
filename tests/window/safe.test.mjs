import assert from "node:assert/strict";
import { test } from "node:test";

import { newAddress, transfer, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner } from "../support/owner.mjs";
import { anotherComputer, newSafe } from "../support/safe.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describePayer, sign } from "./support/steps.mjs";

const trezor = await emulatedWallet("trezor");
const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const second = await anotherComputer(owner, trezor.env);
const safe = await newSafe(chain, [practice.owner, trezor.address, newAddress()]);
await chain.sendAsStranger(transfer(tokens.USDC, safe.address, usdc("100")), practice.owner);
const enrolment = ["safe", "enroll", safe.address, "--network", "practice", "--wallet", "practice"];
await safe.runBatch((await owner.exits(3, enrolment)).waitingForSafe[0].file);
await owner.ok(["resume"]);
const app = await (await newDesktop(owner)).openApp();

async function save(button, name) {
  const path = owner.home.path(name);
  await app.click(button);
  await app.chooseFile("Save the order", path);
  await app.see(`Saved as ${path}`);
  return path;
}

test("the wizard sets an agent up for a Safe, which a second co-signer signs for and the Safe funds", async () => {
  await app.click("Set up an agent");
  await app.click("A Safe is the owner");
  await app.click("Continue");
  await app.at("Which network");
  await app.click("Continue");
  await app.fill("The Safe’s address", safe.address);
  await app.see("It needs 2 of 3 co-signers", "This Safe is enrolled");
  await app.click("Continue");
  await app.fill("Name", "Firm");
  await app.click("Continue");
  await describePayer(app);
  await app.see("bypasses any guard or delay");
  await sign(app);
  await app.see("It needs 1 more signature");
  const order = await save("Save the file…", "order.json");

  await second.ok(["cosign", order, "--wallet", "trezor"]);
  await app.click("Open the signed file…");
  await app.chooseFile("Open the signed order", order);
  await sign(app);
  await safe.runBatch(await save("Save the batch…", "batch.json"));
  await app.click("Check whether it has run");
  await app.at("Set up Firm");
  await app.click("Continue");
  await app.see("Continue to the handoff");
  const { owner: whose, account } = await owner.status("Firm");
  assert.deepEqual([whose, await chain.balanceOf(account, tokens.USDC)], [safe.address, usdc("100")]);
});

test("an order that another computer began is co-signed in the window", async () => {
  await second.ok(["recover", "--network", "practice", "--owner", safe.address]);
  const [{ file }] = (await second.exits(3, ["withdraw", "agent-1", "--amount", "40 USDC"])).waitingForSafe;
  await app.click("Continue to the handoff");
  await app.click("Later");
  await app.click("Settings");
  await app.click("Co-sign…");
  await app.click("Open the file…");
  await app.chooseFile("Open an order to co-sign", file);
  await app.see("It needs 1 more signature");
  await app.click("Continue");
  await app.at("Which wallet signs?");
  await app.click("Continue");
  await app.see("Sends 40 USDC from the account of Firm to the Safe");
  await sign(app);
  await app.see("That is enough");
  await second.ok(["safe", "finish", file]);
  assert.equal(await chain.balanceOf(safe.address, tokens.USDC), usdc("40"));
});
