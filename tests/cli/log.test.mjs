// The log never gets in the way. What it must leave out is in hardening.test.mjs.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { newOwner } from "../support/owner.mjs";
import { run } from "../support/process.mjs";
import { logOf } from "../support/secrets.mjs";

const owner = await newOwner();
const logs = join(owner.dataDir, "logs");

test("help, completions and wrong usage make no data folder", async () => {
  for (const args of [["--help"], ["--version"], ["completions", "bash"], ["no-such-command"]]) await owner.raw(args);
  assert.equal(existsSync(owner.dataDir), false);
});

test("it has a command's name and exit status, and none of its arguments", async () => {
  await owner.refused(["labels", "note", "nobody", "private words"]);
  const log = logOf(owner).join("\n");
  assert.match(log, /started program="aegis-owner" version="[\d.]+" task="labels note"\n[^]*ended status=1$/);
  assert.doesNotMatch(log, /private words/);
});

test("an error is noted with its place in the code, and without a key that was pasted as a path", async () => {
  const key = "7c".repeat(32);
  assert.match((await owner.refused(["verify", key])).message, new RegExp(key));
  const log = logOf(owner).join("\n");
  assert.match(log, /failed code="file_not_found" at=\S+\.rs:\d+/);
  assert.doesNotMatch(log, new RegExp(key));
});

test("a log that can't be written, or whose disk never answers, changes nothing that a command does", async () => {
  const usual = await owner.raw(["network", "list"]);
  rmSync(logs, { recursive: true });
  writeFileSync(logs, "");
  assert.deepEqual(await owner.raw(["network", "list"]), usual);

  rmSync(logs);
  mkdirSync(logs);
  // Opening a pipe waits for a reader.
  assert.equal((await run("mkfifo", [join(logs, "000001.log")])).status, 0);
  assert.deepEqual(await owner.raw(["network", "list"]), usual);
  assert.equal(usual.status, 0);
});
