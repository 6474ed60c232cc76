// The window under strace, with a credential in its RPC's URL.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { newOwner } from "../support/owner.mjs";
import { desktopProgram } from "../support/paths.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { assertNoSecret, CREDENTIAL, logOf, secretsOf } from "../support/secrets.mjs";
import { traced } from "../support/trace.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { messagesTo } from "./support/messages.mjs";
import { describePayer, finishSetup, startAgent } from "./support/steps.mjs";

const owner = await newOwner();
const { rpcUrl } = await owner.practiceUp();
const rpc = await rpcProxy(rpcUrl);
await owner.ok(["network", "set", "practice", "--rpc-url", `${rpc.url}/${CREDENTIAL}`]);
const trace = traced(owner.home, desktopProgram);
const app = await (await newDesktop(owner)).openApp({}, trace.script);
const bundle = owner.home.path("support.json");

test("a build with no endpoint says that updates are off, and Settings saves a support bundle", async () => {
  await startAgent(app, "Invoices");
  await describePayer(app);
  await finishSetup(app);
  await app.click("Stop all");
  await app.dialog.at("Every agent is stopped");
  await app.dialog.click("Close");

  rpc.on.any = () => ({ error: { code: -32000, message: `no such key: ${CREDENTIAL}` } });
  await app.refreshUntil("no such key: …");
  await app.click("Settings");
  await app.see(/Version \d/, "Updates are off in this build");
  await app.click("Save bundle…");
  await app.chooseFile("Save the support bundle", bundle);
  await app.see(`Saved as ${bundle}`);
  assert.equal(JSON.parse(readFileSync(bundle, "utf8")).agents[0].name, "Invoices");
});

test("no secret reached the web view, the log, the bundle or a program's arguments", async () => {
  const [messages, secrets] = [await messagesTo(app.driver), secretsOf(owner)];
  for (const seen of ["messageForAgent", '"stage":"signing"']) assert.ok(messages.includes(seen), `${seen} was recorded`);
  assert.equal(Object.keys(secrets).filter((name) => name.endsWith(".zip")).length, 2);
  assertNoSecret(secrets, [
    ["a message", messages],
    ["the log", logOf(owner).join("\n")],
    ["the bundle", readFileSync(bundle)],
    ["the arguments", trace.started().join("\n")],
  ]);
});

test("neither the app nor its web view reached anything but its RPCs", async () => {
  assert.match(trace.started().join("\n"), /WebKitNetworkProcess/);
  assert.deepEqual(await trace.reached(), new Set([rpcUrl, rpc.url].map((url) => new URL(url).host)));
});
