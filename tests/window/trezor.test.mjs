// Our simulator of a Trezor One, with a PIN and a passphrase.
import assert from "node:assert/strict";
import { test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { transfer, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describeHandoff, describePayer, nameAgent, sign } from "./support/steps.mjs";

const PASSPHRASE = "hidden wallet";
const GRID = ["Bottom left", "Bottom middle", "Bottom right", "Middle left", "Centre", "Middle right"];
GRID.push("Top left", "Top middle", "Top right");

const trezor = await emulatedWallet("trezor", { pin: "1847", passphrase: PASSPHRASE });
const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const app = await (await newDesktop(owner)).openApp(trezor.env);

async function answerPassphrase(passphrase = PASSPHRASE) {
  await app.fill("Passphrase", passphrase);
  await app.dialog.click("Continue");
}

test("closing the PIN matrix cancels, and costs no attempt", async () => {
  await app.click("Set up an agent");
  await app.click("Trezor");
  await app.click("Connect Trezor");
  await app.dialog.click("Cancel");
  await app.see("Cancelled");
  assert.equal((await trezor.state()).pinAttempts, 0);
});

test("the PIN matrix and the passphrase open the owner's wallet", async () => {
  await app.click("Connect Trezor");
  await app.see("Enter your Trezor’s PIN");
  for (const position of (await trezor.state()).pinPositions) await app.dialog.click(GRID[position - 1]);
  await app.dialog.click("Continue");
  await answerPassphrase();
  await nameAgent(app, "Hidden");
  await describePayer(app);
  await app.click("Who signs");
  await app.see(trezor.address);
});

test("a mistyped passphrase signs nothing", async () => {
  await trezor.set({ forget: true });
  await sign(app, "Trezor");
  await answerPassphrase("hidden walet");
  await app.see(`but the owner is ${trezor.address}`);
  assert.deepEqual(
    (await trezor.prompts()).map(({ fields }) => fields),
    [{ Passphrase: "hidden walet" }],
  );
  await app.click("Try again");
});

test("Cancel works while the device waits", async () => {
  const sentBefore = await chain.nonceOf(trezor.address);
  await trezor.set({ answers: ["wait"] });
  await sign(app, "Trezor");
  await answerPassphrase();
  await trezor.waiting();
  await app.click("Cancel");
  await app.at("Cancelled");
  assert.equal(await chain.nonceOf(trezor.address), sentBefore);
  await app.click("Try again");
  await app.see("You confirm");
  await trezor.set({ answers: ["approve"], forget: true });
});

test("the setup ends in a handoff that pays", async () => {
  await sign(app, "Trezor");
  await answerPassphrase();
  await app.click("Continue to the handoff");
  const zip = await describeHandoff(app);
  await sign(app, "Trezor");
  await answerPassphrase();
  await app.at("The handoff is saved");

  assert.equal((await owner.ok(["verify", zip])).signer, trezor.address);
  await (await installAgent(zip)).does(transfer(tokens.USDC, PAYEE, usdc("10")));
  assert.equal(await chain.balanceOf(PAYEE, tokens.USDC), usdc("10"));
});

test("unplugging it mid-signature says what to do, and Stop all works without it", async () => {
  await app.click("Back to your agents");
  await app.part("Hidden").click("Withdraw");
  await trezor.set({ answers: ["wait"] });
  await sign(app, "Trezor");
  await answerPassphrase();
  await trezor.waiting();
  await trezor.stop();
  await app.see("This didn’t finish", "Plug it in", "no money moved");
  await app.click("Stop all");
  await app.dialog.at("Every agent is stopped");
});
