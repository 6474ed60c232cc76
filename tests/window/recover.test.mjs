import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";

import { eth, newAddress } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { run, until } from "../support/process.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { finish, sign } from "./support/steps.mjs";

const owner = await newOwner();
const { chain, tokens, owner: ownerAddress } = await owner.practiceUp();
await owner.ok(owner.setupArgs("Invoices"));
await owner.ok(["labels", "note", "Invoices", "Pays the printer"]);

const desktop = await newDesktop(owner);
const labels = owner.home.path("labels.json");
let app = await desktop.openApp();

test("the app can be set to start at login, on the same data", async () => {
  const entry = owner.home.path(".config/autostart/aegis-owner.desktop");
  await app.click("Settings");
  await app.click("Start when I log in");
  await until("the login item", () => existsSync(entry) && readFileSync(entry, "utf8").includes(`"${owner.dataDir}" --at-login`));
  await app.click("Start when I log in");
  await until("the login item to go", () => !existsSync(entry));
});

test("on opening, the app catches up on the time that an agent went unwatched", async () => {
  await app.close();
  await owner.ok(["tripwires", "Invoices", "--burst", "notify"]);
  const backdate = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  const sql = "UPDATE agents SET watched_at = '2020-02-03T04:05:00Z'";
  assert.equal((await run("python3", ["-c", backdate, `${owner.dataDir}/journal.sqlite`, sql])).status, 0);

  app = await desktop.openApp({ TZ: "UTC" });
  const card = app.part("Invoices");
  await card.see("Watched");
  await card.click("Details");
  await card.see(/Caught up\s+On the time from 3 February 2020.*04:05 until the app opened/);
  assert.doesNotMatch(await card.text(), /Unwatched/);
});

test("names, notes and the address book are exported", async () => {
  await app.click("Settings");
  await app.fill("Whose", "The printer");
  await app.fill("Address", PAYEE);
  await app.click("Add");
  await app.see(/The printer\s+0x1111/);
  await app.click("Export…");
  await app.chooseFile("Export names and notes", labels);
  await app.see(`Saved as ${labels}`);
});

test("with only the wallet, Recover finds the agent, its limits and its balance", async () => {
  await app.close();
  for (const lost of ["journal.sqlite", "journal.sqlite-wal", "journal.sqlite-shm", "roster.json", "guardian", "practice-secrets"]) {
    rmSync(owner.home.path(`data/${lost}`), { recursive: true, force: true });
  }
  app = await desktop.openApp();
  await app.click("Recover my agents");
  await app.click("Continue");
  await app.click("Find my agents");
  await app.see("Found 1 agent", "agent-1", "10 USDC at a time");
});

test("the exported file gives back its name, its note and the address book", async () => {
  await app.click("Restore…");
  await app.chooseFile("Restore names and notes", labels);
  await app.see("1 agent, and 1 contact", "Invoices");
  await app.click("Go to your agents");
  await app.part("Invoices").see("Active", "100 USDC", "Pays the printer", "this computer doesn’t hold that key");
  assert.deepEqual((await owner.ok(["labels", "contacts"])).contacts, [{ address: PAYEE, label: "The printer" }]);
});

test("the new computer's guardian can freeze once the wallet has named it", async () => {
  const card = app.part("Guardian on Practice");
  await card.see("Can’t freeze");
  await card.click("Manage…");
  await app.click("Add…");
  await sign(app);
  await app.click("Back to the guardian");
  await app.click("Back");
  await app.part("Invoices").click("Freeze");
  await app.dialog.at("Invoices is stopped");
  assert.equal((await owner.status("Invoices")).state, "frozen");
});

test("a token that nothing lists is withdrawn by its address", async () => {
  const [token, { account }] = [newAddress(), await owner.status("Invoices")];
  await chain.setCode({ address: token, bytecode: await chain.getCode({ address: tokens.WETH }) });
  await chain.setBalance({ address: account, value: eth("3") });
  await chain.impersonateAccount({ address: account });
  await chain.receiptOf(await chain.sendTransaction({ account, chain: null, to: token, value: eth("2") }));

  await app.dialog.click("Close");
  await app.part("Invoices").click("More…");
  await app.fill("Unlisted tokens to withdraw", token);
  await app.click("Withdraw…");
  await finish(app);
  assert.equal(await chain.balanceOf(ownerAddress, token), eth("2"));
});
