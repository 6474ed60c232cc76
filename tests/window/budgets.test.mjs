import assert from "node:assert/strict";
import { test } from "node:test";

import { Key } from "selenium-webdriver";

import { transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { chooseOwnGas, finish, finishSetup, startAgent } from "./support/steps.mjs";

const PRINTER = "0x2222222222222222222222222222222222222222";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
await chain.jumpToHour(6);
const app = await (await newDesktop(owner)).openApp();

async function addBudget(number, amount, ...choices) {
  await app.click("Add a budget");
  await app.fill(`Budget ${number}`, amount);
  for (const choice of choices) await app.around(`Budget ${number}`).choose(choice);
}

test("budgets are typed in the wizard, shown as they are spent, and kept when the limits change", async () => {
  await startAgent(app, "firm");
  await app.fill("Who may be paid", PAYEE + Key.ENTER + PRINTER);
  await app.click("Most at a time: unlimited");
  await app.click("Most in a day: unlimited");
  await addBudget(1, "2500");
  await addBudget(2, "200", `to ${PRINTER}`);
  await app.fill("Name of the payee", "The printer");
  await addBudget(3, "400", "a day");
  await app.errorOn("Budget 3", "USDC has its own limit a day");
  await app.around("Budget 3").choose("dollars, all assets");
  await app.see("2,500 USDC a month", "$400 a day across all assets", "200 USDC a month to The printer");
  await app.click("Continue");
  await app.fill("USDC to send", "500");
  await chooseOwnGas(app);
  await app.click("Review");
  await app.see("You confirm", "no more than $800 in all");
  await finishSetup(app);

  await chain.sendAsAgent(await owner.status("firm"), transfer(tokens.USDC, PRINTER, usdc("150")));
  await app.refreshUntil("2,350 USDC left", "$250 left", "50 USDC left");

  await app.click("Change limits");
  await app.fill("Budget 2", "300");
  await app.click("Review");
  await finish(app);
  const { budgets } = await owner.status("firm");
  assert.deepEqual(budgets.map(({ left }) => left.text), ["2,350 USDC", "$150", "50 USDC"]);
  assert.equal(budgets[2].payee.label, "The printer");
});
