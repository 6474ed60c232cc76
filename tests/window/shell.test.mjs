import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";

import { newOwner } from "../support/owner.mjs";
import { desktopProgram } from "../support/paths.mjs";
import { listen, run } from "../support/process.mjs";
import { newDesktop } from "./support/desktop.mjs";

const owner = await newOwner();
await owner.practiceUp();
const desktop = await newDesktop(owner);
// Empty files, found before the system's, stand for a desktop that lacks the tray's library.
for (const library of ["libayatana-appindicator3", "libappindicator3"]) {
  for (const suffix of [".so", ".so.1"]) owner.home.write(library + suffix, "");
}
const app = await desktop.openApp({ LD_LIBRARY_PATH: owner.home.dir });
await app.see("The practice network is ready");

const requests = [];
const server = createServer((request, response) => {
  requests.push(request.url);
  response.end("elsewhere");
});
const elsewhere = `http://127.0.0.1:${await listen(server)}`;

/** Runs an expression in the page, and gives what it resolves to or "refused: " and the reason. */
const inPage = (promise) =>
  app.driver.executeAsyncScript(`${promise}.then(arguments[0], (error) => arguments[0]("refused: " + error))`);

test("the page has no network of its own", async () => {
  assert.match(await inPage(`fetch("${elsewhere}/fetch", { mode: "no-cors" })`), /^refused/);
  assert.match(await inPage(`Object.assign(new Image(), { src: "${elsewhere}/image" }).decode()`), /^refused/);
  assert.deepEqual(requests, []);
});

test("the page can call our commands, and none of Tauri's or a plugin's", async () => {
  const invoke = (command) => inPage(`window.__TAURI_INTERNALS__.invoke("${command}", { options: {} })`);
  assert.deepEqual(await invoke("agents"), []);
  assert.match(await invoke("plugin:dialog|open"), /^refused: .*not allowed/);
  assert.match(await invoke("plugin:autostart|enable"), /^refused: .*not allowed/);
  assert.match(await invoke("plugin:notification|notify"), /^refused: .*not allowed/);
  assert.match(await invoke("plugin:app|version"), /^refused: .*not allowed/);
});

test("the page can't have a handoff saved at a path of its own", async () => {
  const handoff = { path: owner.home.path("elsewhere.zip"), replace: true, allowSimulation: true };
  const args = { order: { kind: "export", agent: "any", handoff }, signing: null, channel: "__CHANNEL__:0" };
  const planned = `window.__TAURI_INTERNALS__.invoke("plan", ${JSON.stringify(args)}).catch(({ code }) => code)`;
  assert.equal(await inPage(planned), "destination_not_chosen");
});

test("without a tray the app still opens, and Stop all still answers", async () => {
  await app.click("Stop all");
  await app.dialog.at("There is nothing to stop");
  await app.dialog.click("Close");
});

test("the window can't be led away from the app", async () => {
  await app.driver.executeScript(`window.open("${elsewhere}/window"); location.href = "${elsewhere}/page";`);
  await app.click("Set up an agent");
  await app.at("Which wallet");
  assert.equal((await app.driver.getAllWindowHandles()).length, 1);
  assert.deepEqual(requests, []);
});

test("a second start ends at once, and leaves the first window as it is", async () => {
  const env = { ...desktop.env, AEGIS_OWNER_DATA_DIR: owner.dataDir };
  assert.equal((await run(desktopProgram, [], { env })).status, 0);
  await app.at("Which wallet");
});

test("an unknown argument is wrong usage", async () => {
  const { status, stderr } = await run(desktopProgram, ["--data"], { env: desktop.env });
  assert.equal(status, 2);
  assert.match(stderr, /--data-dir DIR/);
});
