import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { strictBundler } from "../support/bundlers.mjs";
import { transfer, usdc } from "../support/chain.mjs";
import { filesUnder } from "../support/home.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { finishSetup, startAgent } from "./support/steps.mjs";

const CREDENTIAL = "bundler-credential-51c0de";

const certificate = await newCertificate();
const owner = await newOwner(certificate.env);
const { chain, tokens } = await owner.practiceUp();
const bundler = await rpcProxy(await strictBundler(chain), certificate);
const app = await (await newDesktop(owner)).openApp(certificate.env);

test("the bundler route needs a bundler that passes its check", async () => {
  await startAgent(app, "Bundled");
  await app.fill("Who may be paid", PAYEE);
  await app.click("Continue");
  await app.click("Advanced");
  await app.click("Through a bundler");
  await app.click("Review");
  await app.errorOn("Bundler URL", "Give a bundler’s URL");
  await app.fill("Bundler URL", chain.rpcUrl);
  await app.click("Review");
  await app.errorOn("Bundler URL", "https:// only");
});

test("its URL never comes back to the window, and stays out of the draft", async () => {
  await app.fill("Bundler URL", `${bundler.url}/${CREDENTIAL}`);
  await app.fill("Gas budget", "0.02");
  await app.fill("USDC to send", "100");
  await app.fill("Deposit", "0.05");
  await app.click("Review");
  await app.see("You confirm", "0.02 ETH");
  await app.click("Back");
  assert.equal(await app.valueOf("Bundler URL"), "");
  assert.ok(!(await app.driver.getPageSource()).includes(CREDENTIAL));
  const holders = filesUnder(owner.dataDir).filter((file) => readFileSync(file).includes(CREDENTIAL));
  assert.deepEqual(holders, [owner.home.path("data/networks.json")]);
});

test("the agent pays through it, and the home screen shows what is left of the gas budget", async () => {
  await app.click("Review");
  const zip = await finishSetup(app);
  const card = app.part("Bundled");
  await card.see(/Gas budget left\s+0\.02 ETH/, /Gas on the agent key\s+0 ETH/);

  await (await installAgent(zip, certificate.env)).does(transfer(tokens.USDC, PAYEE, usdc("10")));
  await card.refreshUntil("90 USDC", /Gas budget left\s+(≈ )?0\.01\d+ ETH/);
});
