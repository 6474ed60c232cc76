import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { generatePrivateKey } from "viem/accounts";

import { installAgent } from "../support/agent.mjs";
import { buyWeth, eth, transfer, usdc } from "../support/chain.mjs";
import { filesUnder } from "../support/home.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { chooseOwnGas, finish, finishSetup, sign, startAgent } from "./support/steps.mjs";

const HOSTILE = "=<img src=x onerror=alert(1)> <b>O'Brien</b> & 代理";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const app = await (await newDesktop(owner)).openApp();

async function isRefused(label, typed, reason) {
  await app.fill(label, typed);
  await app.errorOn(label, reason);
  assert.equal(await app.valueOf(label), typed);
}

test("bad input is explained under its own field, and stays as typed", async () => {
  await startAgent(app, HOSTILE);
  await isRefused("Most at a time", "1,304", /1304.*1\.304/);
  await isRefused("Most at a time", "10.0000001", "6 decimals");
  await isRefused("Most in a day", "10 ETH", "USDC");
  await isRefused("Who may be paid", "vitalik.eth", /address/);
  await isRefused("Expires", "03/04/2027", "YYYY-MM-DD");
});

test("Continue goes to the first bad field, and no further", async () => {
  await app.click("Continue");
  await app.focusOn("Most at a time");
  await app.at("What may it do?");
});

test("what was understood is echoed", async () => {
  await app.fill("Most in a day", "1.304,53");
  assert.equal((await app.noteOn("Most in a day", "1,304.53 USDC")).invalid, false);
});

test("a pasted private key is refused, and never reaches the disk", async () => {
  const key = generatePrivateKey().slice(2);
  await app.fill("Who may be paid", `0x${key}`);
  const { text } = await app.noteOn("Who may be paid", "private key");
  assert.ok(!text.includes(key.slice(0, 8)));
  await app.click("Save and close");
  await app.see("Your answers are kept");
  for (const file of filesUnder(owner.dataDir)) assert.ok(!readFileSync(file).includes(key), file);
  await app.click("Continue setup");
});

test("a policy file that is refused changes nothing in the form", async () => {
  await app.click("Load a policy file…");
  await app.chooseFile("Load a policy file", owner.file(payerPolicy({ limit: { maxDaily: "0" } })));
  await app.see(/maxDaily.*unlimited/s);
  assert.equal(await app.valueOf("Most in a day"), "1.304,53");
});

test("a policy file fills the form, and is saved again with what was changed", async () => {
  const limit = { maxPerTx: "12500000", askFrom: "8 USDC", maxTxCount: 20 };
  const policy = payerPolicy({ limit, constraints: { activeHours: { from: "08:00", until: "18:00" } } });
  await app.click("Load a policy file…");
  await app.chooseFile("Load a policy file", owner.file(policy));
  await app.see("Loaded the policy file", "12.5 USDC at a time");
  assert.equal(await app.valueOf("From this amount up"), "8");
  assert.equal(await app.valueOf("Transactions a day"), "20");
  assert.equal(await app.valueOf("Active until"), "18:00");

  await app.click("Most in total: unlimited");
  await app.fill("Most in total", "500");
  const path = owner.home.path("saved.json");
  await app.click("Save as a file…");
  await app.chooseFile("Save the policy file", path);
  await app.see(`Saved as ${path}`);
  const [saved] = JSON.parse(readFileSync(path, "utf8")).constraints.assetLimits;
  assert.deepEqual([saved.maxPerTx, saved.askFrom, saved.maxTotal], ["12.5 USDC", "8 USDC", "500 USDC"]);
  await app.see((await owner.ok(["policy", "check", path, "--network", "practice"])).summary);
});

test("more than the wallet holds is refused before anything is signed, and Back keeps the answers", async () => {
  await app.click("Anyone");
  await app.click("Continue");
  await isRefused("USDC to send", "10k", /./);
  await app.fill("USDC to send", "2000000");
  await app.click("Review");
  await app.at("This can’t be signed yet");
  await app.see("100,000 USDC");
  await app.click("Back");
  assert.equal(await app.valueOf("USDC to send"), "2000000");
});

test("the review warns of paying anyone", async () => {
  await app.fill("USDC to send", "50");
  await app.click("Review");
  await app.see("You confirm", "The agent can pay anyone");
  await sign(app);
  await app.click("Continue to the handoff");
});

test("the handoff goes where the owner chooses, but never into a Git work tree", async () => {
  const repository = owner.home.path("repository");
  mkdirSync(`${repository}/.git`, { recursive: true });
  await app.click("Review");
  await app.see("only you can decide this");
  await app.click("No, leave its instructions as they are");
  await app.click("Change…");
  await app.chooseFile("Save the handoff", `${repository}/agent.zip`);
  await app.click("Review");
  await app.see("This can’t be signed yet", "Git work tree");
  await app.click("Back");

  const path = owner.home.path("chosen.zip");
  await app.click("Change…");
  await app.chooseFile("Save the handoff", path);
  await app.see(path);
  await app.click("Review");
  await finish(app);
  assert.ok(existsSync(path));
});

test("a hostile name stays text", async () => {
  await app.part(HOSTILE).see(HOSTILE, "Active");
  assert.equal(await app.driver.executeScript("return document.querySelectorAll('main img, main b').length"), 0);
  assert.equal((await owner.status(HOSTILE)).name, HOSTILE);
});

test("a Trader swaps on its venue, and can pay nobody", async () => {
  await startAgent(app, "Trader one");
  await app.click("Trader");
  await app.see("Venues", "Every other call is denied", "Uniswap");
  await app.part("USDC").fill("Most at a time", "50");
  await app.fill("Most a trade may lose", "2");
  await app.click("Continue");
  await chooseOwnGas(app);
  await app.fill("USDC to send", "100");
  await app.click("Review");
  await app.see("You confirm", "2%");
  const zip = await finishSetup(app);

  const agent = await installAgent(zip);
  const router = await owner.venue("uniswap-v3");
  await agent.does(...buyWeth(tokens, router, agent.account, usdc("50")));
  assert.ok((await chain.balanceOf(agent.account, tokens.WETH)) > eth("0.0199"));
  await agent.isDenied(transfer(tokens.USDC, PAYEE, usdc("1")));
  await app.part("Trader one").refreshUntil("50 USDC of 100 USDC", /0\.0199\d* WETH/);
});
