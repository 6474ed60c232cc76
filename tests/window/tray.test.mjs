// The app with its window closed.
import assert from "node:assert/strict";
import { test } from "node:test";

import { transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { family, until } from "../support/process.mjs";
import { newDesktop } from "./support/desktop.mjs";

const owner = await newOwner();
const desktop = await newDesktop(owner);
const panel = await desktop.panel();
const hasWebView = ({ pid }) => family(pid).some(({ name }) => name.startsWith("WebKitWeb"));
const states = async () => (await owner.ok(["status"])).agents.map(({ state }) => state);
let app, payer, practice;

test("with no agents, closing the window quits", async () => {
  practice = await owner.practiceUp();
  app = desktop.startApp();
  await desktop.closeWindow();
  assert.equal((await app.ended).status, 0);
});

const gatewayAnswers = () => fetch(owner.home.env.AEGIS_API_URL).then(Boolean, () => false);

test("closed, it says that it still runs, and freezes an agent that drains", async () => {
  payer = await owner.hire("payer", { policy: payerPolicy({ limit: { maxPerTx: "30 USDC" } }) });
  // So that the app's gateway gets a port of this test's own.
  await (await owner.gatewayUp()).server.stop();
  await owner.ok(["tripwires", "payer", "--burst", "freeze"]);
  app = await desktop.openApp();
  await app.part("payer").see("Active");
  await desktop.closeWindow();
  await panel.notified(/Aegis Owner is still running/);

  await payer.does(transfer(practice.tokens.USDC, PAYEE, usdc("29")));
  await panel.notified(/A tripwire went off/);
  await until("the freeze", async () => (await states()).join() === "frozen");
});

test("still closed, it starts the gateway once an agent has to ask first", async () => {
  assert.equal(await gatewayAnswers(), false);
  await owner.ok(owner.setupArgs("asker", { policy: payerPolicy({ limit: { askFrom: "5 USDC" } }) }));
  await until("the gateway", gatewayAnswers);
});

test("the tray's Open brings back a window with the news and the present state", async () => {
  await panel.choose("Open Aegis Owner");
  await app.followWindow();
  await app.see("A tripwire went off", "It is now frozen");
  await app.part("payer").see("Frozen", "71 USDC");
});

test("the owner's own no to the gateway outweighs that", async () => {
  await app.invoke("switch_gateway", { enabled: false });
  await app.invoke("agents");
  assert.deepEqual([(await app.invoke("switch_gateway")).enabled, await gatewayAnswers()], [false, false]);
});

test("the tray's Stop all brings back a window that shows how it went", async () => {
  await desktop.closeWindow();
  await until("the window to go", async () => (await app.driver.getAllWindowHandles()).length === 0);
  await panel.choose("Stop all agents");
  await app.followWindow();
  await app.dialog.at("Every agent is stopped");
  assert.deepEqual(await states(), ["frozen", "frozen"]);
  await app.close();
});

test("closing ends the web view's process, a second start brings it back, and the notification isn't repeated", async () => {
  app = desktop.startApp();
  await until("the web view", () => hasWebView(app));
  await desktop.closeWindow();
  await until("the web view to go", () => !hasWebView(app));
  assert.equal((await desktop.startApp().ended).status, 0);
  await until("the web view", () => hasWebView(app));
  assert.equal(panel.output.stdout.match(/is still running/g).length, 1);
});

test("Quit asks first", async () => {
  await panel.choose("Quit…");
  await desktop.answer("Quit Aegis Owner", "Escape");
  await panel.choose("Quit…");
  await desktop.answer("Quit Aegis Owner", "space");
  assert.equal((await app.ended).status, 0);
});

test("at login it starts in the tray and runs the practice network, and a signal ends it unasked", async () => {
  await practice.server.stop();
  const icons = panel.icons.length;
  app = desktop.startApp("--at-login");
  await app.until("its icon", () => panel.icons.length > icons);
  await app.until("the practice network", async () => (await states()).join() === "frozen,frozen");
  assert.equal(hasWebView(app), false);
  assert.equal((await app.stop()).signal, "SIGTERM");
});

test("with the tray's library but nothing to show its icon, login opens the window, and closing asks", async () => {
  panel.removeTray();
  app = desktop.startApp("--at-login");
  await until("the web view", () => hasWebView(app));
  await desktop.closeWindow();
  await desktop.answer("Keep Aegis Owner running", "Escape");
  await desktop.closeWindow();
  await desktop.answer("Keep Aegis Owner running", "space");
  await until("the web view to go", () => !hasWebView(app));

  assert.equal((await desktop.startApp().ended).status, 0);
  await desktop.closeWindow();
  await desktop.answer("Keep Aegis Owner running", "Tab", "space");
  assert.equal((await app.ended).status, 0);
});
