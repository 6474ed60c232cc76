// What a script relies on: exit statuses, and what goes to which stream.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { newOwner, payerPolicy } from "../support/owner.mjs";
import { run } from "../support/process.mjs";

const owner = await newOwner();

test("help names every command of the quick start", async () => {
  const { status, stdout } = await owner.raw(["--help"]);
  assert.equal(status, 0);
  for (const command of "practice network wallet setup status fund revoke withdraw export resume policy verify".split(
    " ",
  )) {
    assert.match(stdout, new RegExp(`^ +${command} `, "m"));
  }
});

test("bash completes commands and flags, and asking for that creates no data folder", async () => {
  const fresh = await newOwner();
  const script = fresh.home.write("completions", (await fresh.raw(["completions", "bash"])).stdout);
  const complete = async (...words) => {
    const ask = `COMP_WORDS=(aegis-owner "$@"); COMP_CWORD=$#; "$(complete -p aegis-owner | sed 's/.*-F //; s/ .*//')" aegis-owner "\${@: -1}" "\${@: -2:1}"`;
    return (await run("bash", ["-c", `source ${script}; ${ask}; echo "\${COMPREPLY[@]}"`, "bash", ...words])).stdout.trim();
  };
  assert.deepEqual([await complete("fre"), await complete("revoke", "--with")], ["freeze", "--withdraw"]);
  assert.equal(existsSync(fresh.dataDir), false);
});

test("wrong usage exits with 2, and with --json is an error document", async () => {
  const mistakes = [["frobnicate"], ["setup", "a"], ["revoke"], ["revoke", "a", "--all"], ["wallet", "test", "paper"]];
  for (const args of mistakes) {
    const plain = await owner.raw(args);
    assert.deepEqual([plain.status, plain.stdout], [2, ""], args.join(" "));
    assert.notEqual(plain.stderr, "");
    assert.deepEqual(Object.keys((await owner.exits(2, args)).error), ["code", "message"]);
  }
});

test("a failure exits with 1, and its message goes to standard error unless --json is given", async () => {
  const { error, ...rest } = await owner.exits(1, ["status", "nobody"]);
  assert.deepEqual([error.code, Object.keys(error), rest], ["unknown_agent", ["code", "message"], {}]);

  const { status, stdout, stderr } = await owner.raw(["status", "nobody"]);
  assert.deepEqual([status, stdout], [1, ""]);
  assert.ok(stderr.includes(error.message), stderr);
});

test("a file that is missing is named", async () => {
  const missing = owner.home.path("missing.json");
  for (const args of [
    ["policy", "check", missing, "--network", "practice"],
    ["verify", missing],
    ["holds", "add", missing],
  ]) {
    const { code, message } = await owner.refused(args);
    assert.equal(code, "file_not_found");
    assert.ok(message.includes(missing), message);
  }
});

test("status and policy check need no running network", async () => {
  assert.deepEqual((await owner.ok(["status"])).agents, []);
  const { summary, warnings } = await owner.ok(["policy", "check", owner.file(payerPolicy()), "--network", "practice"]);
  assert.match(summary, /10 USDC.*30/);
  assert.deepEqual(warnings, []);
});

test("a data folder that can't be used is an error, not a crash", async () => {
  const blocked = await newOwner();
  blocked.home.write("data", "a file where the folder should be");
  assert.equal((await blocked.refused(["status"])).code, "data_dir_unusable");
});
