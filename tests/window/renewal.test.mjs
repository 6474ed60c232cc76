// The app replaces itself once its window has closed, to give the web view's memory back.
import assert from "node:assert/strict";
import { copyFileSync, readlinkSync, renameSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { desktopProgram } from "../support/paths.mjs";
import { family, start } from "../support/process.mjs";
import { logOf } from "../support/secrets.mjs";
import { newDesktop } from "./support/desktop.mjs";

/** At login, the app opens its window if it has found no tray by then. */
const PANEL_PATIENCE_MS = 10_000;

const owner = await newOwner();
const { home } = owner;
const desktop = await newDesktop(owner);
const panel = await desktop.panel();
const practice = await owner.practiceUp();
const payer = await owner.hire("payer", { policy: payerPolicy({ limit: { maxPerTx: "30 USDC" } }) });
await owner.ok(["tripwires", "payer", "--burst", "freeze"]);
await (await owner.gatewayUp()).server.stop();
await owner.ok(owner.setupArgs("asker", { policy: payerPolicy({ limit: { askFrom: "5 USDC" } }) }));

const program = home.path("aegis-owner-desktop");
/** As an update does. */
function install(source) {
  copyFileSync(source, `${program}.new`);
  renameSync(`${program}.new`, program);
}
install(desktopProgram);
const app = start(program, ["--data-dir", owner.dataDir], { env: { ...desktop.env, AEGIS_OWNER_RENEW_AFTER: "1" } });

const gatewayAnswers = () => fetch(home.env.AEGIS_API_URL).then(Boolean, () => false);
const hasWebView = () => family(app.pid).some(({ name }) => name.startsWith("WebKitWeb"));
const logged = (words) => logOf(owner).filter((line) => line.includes(`[${app.pid}]`) && line.includes(words)).length;
const renewals = () => logged('task="renewed"');

test("if its file has become a program that can't take over, the app works on", async () => {
  await app.until("the web view", hasWebView);
  install("/bin/false");
  await desktop.closeWindow();
  await app.until("the failure", () => logged("couldn't renew"));
  await app.until("the gateway", gatewayAnswers);
});

test("after an update it becomes the new program, with no child left, and the gateway and the tray's Open work", async () => {
  install(desktopProgram);
  await panel.choose("Open Aegis Owner");
  const icons = panel.icons.length;
  await desktop.closeWindow();
  await app.until("the renewal", () => renewals() === 1);
  assert.equal(readlinkSync(`/proc/${app.pid}/exe`), program);
  await app.until("its children to go", () => family(app.pid).length === 1);
  await app.until("the gateway", gatewayAnswers);
  await app.until("its icon", () => panel.icons.length > icons);
  await panel.choose("Open Aegis Owner");
  await app.until("the web view", hasWebView);
});

test("with no tray it stays unseen, and freezes an agent that drains", async () => {
  panel.removeTray();
  await desktop.closeWindow();
  await desktop.answer("Keep Aegis Owner running", "space");
  await app.until("the renewal", () => renewals() === 2);
  const pastPatience = sleep(PANEL_PATIENCE_MS + 2000);

  await payer.does(transfer(practice.tokens.USDC, PAYEE, usdc("29")));
  await panel.notified(/It is now frozen/);
  assert.equal((await owner.ok(["status", "payer"])).agents[0].state, "frozen");
  await pastPatience;
  assert.equal(hasWebView(), false);
});

test("a second start brings the window back, and a stop that stands puts the next renewal off", async () => {
  assert.equal((await desktop.startApp().ended).status, 0);
  await app.until("the web view", hasWebView);
  await practice.chain.setAutomine(false);
  await practice.chain.setIntervalMining({ interval: 0 });
  await owner.exits(3, ["freeze", "asker", "--wait", "1"]);
  await desktop.closeWindow();
  await desktop.answer("Keep Aegis Owner running", "space");
  await app.until("the wait", () => logged("a stop stands"));
  assert.equal(renewals(), 2);
});
