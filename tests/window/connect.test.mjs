// The wizard's main path: an agent with no gas, one press to connect it, and its memos in the window.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { connectMcp } from "../support/mcp.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { newSeller, PRICE } from "../support/seller.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describeHandoff, describePayer, finish, sign, startAgent } from "./support/steps.mjs";

const MEMO = "Invoice 1042 <img src=x> <b>now</b>";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const seller = await newSeller(chain, tokens.USDC);
// The usual port may be another test's.
await (await owner.gatewayUp()).server.stop();
const app = await (await newDesktop(owner)).openApp();
let mcp;

test("Connect to Claude Desktop gives a client the tools, and it pays with no ETH", async () => {
  await startAgent(app, "Clerk");
  await describePayer(app, () => app.see("This app sends its transactions"));
  await sign(app);
  await app.click("Continue to the handoff");
  await describeHandoff(app);
  await sign(app);
  await app.click("Connect to Claude Desktop");
  await app.see("Restart Claude Desktop");

  const { command, args } = JSON.parse(readFileSync(owner.home.path(".config/Claude/claude_desktop_config.json"), "utf8")).mcpServers["aegis-clerk"];
  mcp = await connectMcp({ command, args: ["--allow-private", ...args] }, owner.home);
  const paid = await mcp.call("pay", { to: PAYEE, amount: "4.25 USDC", memo: MEMO });
  assert.equal(paid.status, "done", paid.message);
  assert.equal(await chain.balanceOf((await owner.status("Clerk")).signer), 0n);
  await app.at("Agent connected");
  await app.click("Back to your agents");
});

test("the owner adds a seller that the agent asks for", async () => {
  const purchase = { url: `${seller.url}/report`, memo: "The forecast for the trip" };
  assert.equal((await mcp.call("fetch", purchase)).status, "held");
  await app.see("Clerk asks for a new payee", /The agent says:\s+The forecast for the trip/);
  await app.click("Approve…");
  await app.see("You confirm", "only these 2 addresses");
  await finish(app);
  assert.equal((await mcp.call("fetch", purchase)).status, "done");
  assert.equal(await seller.earned(), PRICE);
});

test("each payment shows with its memo, as text", async () => {
  await app.click("Activity");
  await app.see("Paid 4.25 USDC", MEMO, "The forecast for the trip");
  assert.equal(await app.driver.executeScript("return document.querySelectorAll('main img, main b').length"), 0);
});
