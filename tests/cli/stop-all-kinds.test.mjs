// One overview and one Stop all, over agents of several kinds, with the real Ledger app.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { emulatedWallet } from "../support/devices.mjs";
import { createArgs, hostedService, MANAGEMENT_KEY } from "../support/hosted/service.mjs";
import { newOwner, payerPolicy } from "../support/owner.mjs";
import { root } from "../support/paths.mjs";

const withKey = { AEGIS_OWNER_MANAGEMENT_KEY: MANAGEMENT_KEY };
const ledger = await emulatedWallet("ledger");
const owner = await newOwner(ledger.env);
const { chain } = await owner.practiceUp();
const service = await hostedService(chain);
const create = (name) => owner.ok(createArgs(service, name, owner.file(payerPolicy()), "ledger"), withKey);
const policyFile = owner.home.path("policy.json");
const states = async () => (await owner.ok(["status"])).agents.map(({ name, kind, state }) => `${name} ${kind} ${state}`);

copyFileSync(join(root, "examples/chaingpt-policy.json"), policyFile);
await owner.ok(owner.setupArgs("ours"));
await owner.ok(["add", "gpt", "--kind", "chaingpt", "--file", policyFile]);
for (const name of ["one", "two"]) await create(name);

test("what needs no device is stopped though the device refuses, and the rest is listed", async () => {
  await ledger.set({ answers: ["reject"] });
  const { stillRunning, error } = await owner.exits(1, ["freeze", "--all"]);
  assert.deepEqual(stillRunning, ["one", "two"]);
  assert.match(error.message, /one may still be running.*withdraw/);
  assert.deepEqual(await states(), ["ours own frozen", "gpt chaingpt frozen", "one hosted active", "two hosted active"]);
});

test("one sign-in, read whole on the device, then revokes both hosted agents", async () => {
  await ledger.set({ answers: ["approve"], forget: true });
  const { stillRunning, confirmations } = await owner.ok(["freeze", "--all"]);
  assert.deepEqual([stillRunning, confirmations], [[], 1]);
  const [{ fields }] = await ledger.prompts();
  assert.match(fields.Message, new RegExp(`^${new URL(service.url).host} wants you to sign in.*Expiration Time`));
  assert.deepEqual((await states()).slice(2), ["one hosted revoked", "two hosted revoked"]);
  assert.equal((await owner.ok(["freeze", "--all"])).confirmations, 0);
});

test("with a management key in the environment, it needs neither the device nor the database", async () => {
  await create("three");
  await owner.ok(["unfreeze", "gpt"]);
  await ledger.stop();
  for (const suffix of ["", "-wal"]) writeFileSync(join(owner.dataDir, `journal.sqlite${suffix}`), "damaged".repeat(1000));
  assert.deepEqual((await owner.ok(["freeze", "--all"], withKey)).stillRunning, []);
  assert.equal(JSON.parse(readFileSync(policyFile, "utf8")).killSwitch, true);
  assert.equal(service.permissions.at(-1).status, "revoked");
});
