// Agents on other systems, in the window.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { eth, transfer, usdc } from "../support/chain.mjs";
import { hostedService, MANAGEMENT_KEY } from "../support/hosted/service.mjs";
import { hasArtifacts, placeNexus, spend } from "../support/nexus.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { root } from "../support/paths.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { describeHandoff, finish, sign } from "./support/steps.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const service = await hostedService(chain);
const policyFile = owner.home.path("policy.json");
copyFileSync(join(root, "examples/chaingpt-policy.json"), policyFile);
const policy = () => JSON.parse(readFileSync(policyFile, "utf8"));
const app = await (await newDesktop(owner)).openApp();

async function startCreating(kind, name) {
  await app.click("Add from elsewhere");
  await app.click(kind);
  await app.click("Create a new one");
  await app.at("Which wallet");
  await app.click("Continue");
  await app.at("Which network");
  await app.click("Practice");
  await app.click("Continue");
  await app.fill("Name", name);
}

test("a policy file is added, and edited with each mistake shown at its field", async () => {
  await app.click("Add from elsewhere");
  await app.click("ChainGPT’s agent wallet");
  await app.click("Add one that exists");
  await app.fill("Name", "Researcher");
  await app.click("Choose the file…");
  await app.chooseFile("Open ChainGPT", policyFile);
  await app.part("Researcher").see("0.05 ETH at a time", "not the chain");

  await app.click("Change limits");
  await app.fill("Most at a time", "lots");
  await app.click("Review");
  await app.errorOn("Most at a time", /\w/);
  await app.fill("Most at a time", "0.1");
  await app.click("Review");
  await app.see(/0\.05 ETH\s+0\.1 ETH\s+Looser/);
  await app.click("Save");
  await app.click("Back to your agents");
  assert.equal(policy().maxTxValueWei, String(eth("0.1")));
});

test("a change by something else is shown, and never overwritten unseen", async () => {
  await app.click("Change limits");
  await app.fill("Most at a time", "0.2");
  await app.click("Review");
  await app.see("Looser");
  writeFileSync(policyFile, JSON.stringify({ ...policy(), maxDailyTxCount: 99 }));
  await app.click("Save");
  await app.see("something else has changed");
  await app.holds("Transactions in 24 hours", "99");
  await app.click("Cancel");
  await app.click("Check it…");
  await app.click("Accept it as it is");
  await app.part("Researcher").see("0.1 ETH at a time");
  assert.doesNotMatch(await app.text(), /Check it/);
});

test("a hosted agent is created with a management key, gets its handoff, and is funded", async () => {
  await startCreating("Hosted Aegis", "Buyer");
  await app.click("With a management key");
  await app.click("Another address for the service");
  await app.fill("Its API’s URL", service.url);
  await app.click("Continue");
  await app.fill("Who may be paid", PAYEE);
  await app.click("Continue");
  await app.see("never been tried against the live hosted service");
  await app.acknowledge();
  await app.click("Send");
  await app.fill("Management key", MANAGEMENT_KEY);
  await app.dialog.click("Continue");
  await app.click("Continue to the handoff");
  const zip = await describeHandoff(app);
  await app.see("A runtime key for the agent");
  await app.dialog.click("Continue");
  await sign(app);
  await app.click("Back to your agents");
  assert.equal((await (await installAgent(zip)).check()).status, "pass");

  await app.part("Buyer").click("Fund");
  await app.fill("USDC to send", "50");
  await app.click("Review");
  await finish(app);
  await app.part("Buyer").see("Active", "50 USDC");

  await app.part("Buyer").click("More…");
  await app.see("A burst of spending", "The account names the owner");
  assert.doesNotMatch(await app.text(), /Repeated denials|Freeze/);
  await app.click("Back");
});

test("a Nexus account is created, granted a session, and shows what remains", { skip: !hasArtifacts && "AEGIS_NEXUS_ARTIFACTS names no folder" }, async () => {
  await placeNexus(chain);
  await startCreating("Smart Sessions on Nexus", "Treasury");
  await app.click("Continue");
  await finish(app);
  await owner.ok(["fund", "Treasury", "40 USDC"]);
  await app.part("Treasury").click("Grant a session");
  await app.see("treasury-session-1.json");
  await app.click("Review");
  await app.see("A session needs a cap");
  await app.fill("Caps", "25 USDC");
  await app.click("Review");
  await finish(app);

  const file = owner.home.path("treasury-session-1.json");
  await chain.setBalance({ address: JSON.parse(readFileSync(file, "utf8")).sessionKey, value: eth("1") });
  await spend(file, transfer(tokens.USDC, PAYEE, usdc("5")));
  await app.part("Treasury").refreshUntil("Has 20 USDC of 25 USDC left");
});

test("Stop all lists what the service failed to stop, and offers its money", async () => {
  service.faults.down = true;
  await app.click("Stop all");
  await app.dialog.at("Some agents may still be running");
  await app.dialog.part("Researcher").see("Stopped");
  await app.dialog.part("Buyer").see("Still running", "down for maintenance");
  assert.equal(policy().killSwitch, true);
  await app.dialog.part("Buyer").click("Take its money…");
  await finish(app);
  assert.equal(await chain.balanceOf(service.accounts[0].account_address, tokens.USDC), 0n);

  service.faults.down = false;
  await app.click("Stop all");
  await app.dialog.at("Every agent is stopped");
  await app.dialog.click("Close");
  await app.part("Buyer").see("Revoked");
  if (hasArtifacts) await app.part("Treasury").see("No session");
});
