// Life after setup, with a Payer and a Trader at work.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { buyWeth, newAddress, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, traderPolicy } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describeHandoff, describePayer, finish, sign } from "./support/steps.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
// So that the app's gateway, and the handoffs that it saves, get a port of this test's own.
await (await owner.gatewayUp()).server.stop();
const traderLimits = { ...traderPolicy({ askFrom: "40 USDC" }), duration: { validUntil: "2d" } };
const trader = await owner.hire("Trader", { policy: traderLimits });
await chain.setBalance({ address: trader.setup.agent.signer, value: 0n });
await owner.ok(["labels", "contact", PAYEE, "The printer"]);

const desktop = await newDesktop(owner);
const panel = await desktop.panel();
const app = await desktop.openApp();
const pay = (amount, to = PAYEE) => transfer(tokens.USDC, to, usdc(amount));
const swap = async (amount) => buyWeth(tokens, await owner.venue("uniswap-v3"), trader.account, usdc(amount));
let payer;

test("low gas and a near expiry are notified, and mended from the card", async () => {
  await panel.notified(/low on gas.*Trader is low on gas/s);
  await panel.notified(/The permission of Trader expires/);
  await app.part("Trader").click("Top up…");
  await finish(app);
  await app.part("Trader").click("Renew…");
  await app.click("Review");
  await app.see(/What changes.*Expires.*Looser/s);
  await finish(app);
  await app.part("Trader").see("Enough for");
  assert.doesNotMatch(await app.text(), /Top up…|Renew…/);
  await trader.does(...(await swap("25")));
});

test("the wizard's last step gives a server its tunnel, and turns to Agent connected on a report", async () => {
  await app.click("New agent");
  await app.click("Continue");
  await app.at("Which network");
  await app.click("Continue");
  await app.fill("Name", "Invoices");
  await app.click("On a server");
  await app.click("Continue");
  await describePayer(app);
  await sign(app);
  await app.click("Continue to the handoff");
  const zip = await describeHandoff(app);
  await sign(app);
  await app.see("Waiting for its first action");
  await app.see(`-R 127.0.0.1:${new URL(owner.home.env.AEGIS_API_URL).port}:`);

  payer = await installAgent(zip);
  const report = await payer.readinessReport(pay("1"));
  await app.click("Open its report…");
  await app.chooseFile("Open a readiness report", report);
  await app.at("Agent connected");
  await app.see("This computer keeps no copy");
  await app.click("Delete the ZIP");
  await until("the ZIP to go", () => !existsSync(zip));
  await app.click("Back to your agents");
});

test("a later export explains that, and a rotation's handoff connects on the first action", async () => {
  await app.part("Invoices").click("More…");
  await app.click("Save handoff…");
  await describeHandoff(app);
  await app.at("Only the agent has its key");
  await app.click("Rotate its key…");
  const zip = await describeHandoff(app);
  await sign(app);
  await app.at("The handoff is saved");
  payer = await installAgent(zip);
  await payer.does(pay("4"));
  await app.at("Agent connected");
  await app.click("Back to your agents");
});

test("a hold and a denial come through the app's gateway, and are notified", async () => {
  await payer.sdk("report_denial", { action: payer.request(pay("11")) });
  await panel.notified(/An action was denied.*it would spend 11 USDC/s);
  await trader.sdk("explain_action", trader.request(...(await swap("45"))));
  await panel.notified(/An action waits for you.*Trader asks to spend 45 USDC with Uniswap/s);
  await app.see("Trader asks to spend 45 USDC", /In our simulation: It swapped 45 USDC.*It received 0\.01\d+ WETH/);
  await app.click("Approve…");
  await finish(app);
  await trader.does(...(await swap("45")));
});

test("an agent's page has its spending, its activity and its health", async () => {
  await app.part("Trader").click("Spending and health");
  await app.see("70 USDC in 30 days", "Swapped 45 USDC at Uniswap", "It can work");
  await owner.ok(["freeze", "Trader"]);
  await app.click("Check again");
  await app.see("It can’t work as things are", "The agent is frozen. Rotate its key");
  await app.click("Back");
});

test("the activity is filtered, and exported as filtered", async () => {
  await app.click("Activity");
  await app.see("Invoices Paid 4 USDC to The printer", "Trader Frozen", "Denied: it would spend 11 USDC");
  await app.choose("Actions");
  await app.fill("Address or contact", "the printer");
  await until("the filter", async () => /Paid 4 USDC/.test(await app.text()) && !/Swapped|Denied|Frozen/.test(await app.text()));
  const path = owner.home.path("printer.csv");
  await app.click("Export CSV…");
  await app.chooseFile("Export the activity", path);
  await app.see(`Saved as ${path}`);
  assert.match(readFileSync(path, "utf8"), /^.*\r\n[^,]+,Invoices,practice,action,pay,Paid 4 USDC to The printer,4,USDC,.*\r\n$/);
  await app.fill("From (UTC)", "3/4/27");
  await app.see("as YYYY-MM-DD");
  await app.click("Back");
});

test("a recipient list updates its agents", async () => {
  const baker = newAddress();
  await app.click("Settings");
  await app.click("New list…");
  await app.fill("Name", "Suppliers");
  await app.fill("Addresses", baker);
  await app.choose("The printer");
  await app.click("Invoices");
  await app.click("Save and update its agents");
  await app.see(new RegExp(`Paying ${baker}\\s+Not allowed\\s+Allowed\\s+Looser`));
  await sign(app);
  await app.click("Back to settings");
  await app.see("2 recipients, for Invoices");
  await payer.does(pay("1", baker), pay("1"));
});

test("switched off, the gateway answers no more", async () => {
  await app.click("Let agents reach this app");
  const request = payer.requestFile(pay("11"));
  await until("the gateway to stop", async () => /gateway is off/.test((await payer.accountScript("report", request)).stderr));
  await app.click("Back");
});
