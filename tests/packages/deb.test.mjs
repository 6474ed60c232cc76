// The installed Debian package. Run it with scripts/test-packages.
import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { test } from "node:test";

import { newOwner } from "../support/owner.mjs";
import { run } from "../support/process.mjs";
import { quickStart } from "../support/quick-start.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();

test("it has udev rules, completions, a service, licences and a valid desktop entry", async () => {
  const files = (await run("dpkg", ["--listfiles", "aegis-owner"])).stdout.split("\n");
  for (const name of ["udev/rules.d/70-aegis-owner.rules", "completions/aegis-owner", "aegis-owner-watch.service", "LICENSE-MIT", "NOTICES.txt"]) {
    assert.ok(files.some((file) => file.endsWith(name)), name);
  }
  const { status, stdout } = await run("desktop-file-validate", [files.find((file) => file.endsWith(".desktop"))]);
  assert.equal(status, 0, stdout);
});

test("its practice network needs no download, and no root", () => {
  assert.doesNotMatch(practice.server.output.stderr, /npm/);
  assert.equal(existsSync(owner.home.path(".cache/aegis-owner")), false);
  assert.notEqual(statSync(`/proc/${practice.server.pid}`).uid, 0);
});

test("its command line does the quick start", (t) => quickStart(t, { owner, practice, wallet: "practice" }));
