// ChainGPT's policy file, as its owner sees, edits and stops it.
import assert from "node:assert/strict";
import { copyFileSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { newOwner, PAYEE } from "../support/owner.mjs";
import { root } from "../support/paths.mjs";

const EXAMPLE = join(root, "examples/chaingpt-policy.json");
const TOKEN_PROGRAM = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA";

const owner = await newOwner();
const path = owner.home.path(".chaingpt-mcp/agent-wallet/policy.json");
const text = () => readFileSync(path, "utf8");
const read = () => JSON.parse(text());
const set = (...fields) => owner.ok(["chaingpt", "set", "gpt", ...fields]);
const isFlagged = async () => (await owner.status("gpt")).elsewhere.warnings.some(({ code }) => code === "changed_elsewhere");

test("it is found in its usual place, and shown as a sentence with what it can't do", async () => {
  assert.equal((await owner.refused(["add", "gpt", "--kind", "chaingpt"])).code, "file_not_found");
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync(EXAMPLE, path);
  const { agent } = await owner.ok(["add", "gpt", "--kind", "chaingpt"]);
  assert.equal(agent.state, "active");
  assert.match(agent.summary, /up to 0\.05 ETH at a time and 0\.2 ETH in 24 hours, to 2 addresses on 1 network\. On Solana, .* 0\.5 SOL/);
  assert.match(agent.elsewhere.cannot[0], /not the chain/);
  assert.equal((await owner.refused(["withdraw", "gpt"])).code, "other_kind");
  assert.equal((await owner.refused(["add", "twin", "--kind", "chaingpt", "--file", path])).code, "already_listed");
});

test("an edit changes its own fields and no other byte, is owner-only, and leaves a backup", async () => {
  const before = text().replace('"version": 1,', '"version": 1,\n  "theirs": {"big": 12345678901234567890, "x": 1.0},');
  writeFileSync(path, before);
  await set("maxTxValueWei=0.5 ETH");
  assert.match(owner.transcript.at(-1), /LOOSER .*Most at a time: 0\.05 ETH -> 0\.5 ETH/i);
  assert.equal(text(), before.replace('"50000000000000000"', '"500000000000000000"'));
  const [backup] = readdirSync(`${path}.backups`).map((name) => join(`${path}.backups`, name));
  assert.equal(readFileSync(backup, "utf8"), before);
  for (const file of [path, backup]) assert.equal(statSync(file).mode & 0o777, 0o600);
  await owner.ok(["chaingpt", "accept", "gpt"]);
});

test("the EVM, Solana and ERC-4337 blocks are each edited in their own units", async () => {
  await set(
    ...[`allowedToAddresses=${PAYEE}`, "allowedChains=1, 8453", "maxDailyTxCount=3"],
    ...["solana.maxTxLamports=0.25", `solana.allowedPrograms=${TOKEN_PROGRAM}`],
    ...["erc4337.enabled=on", "erc4337.allowedBundlerHosts=Bundler.invalid", "erc4337.allowedAccounts=none"],
  );
  const { allowedToAddresses, allowedChains, maxDailyTxCount, solana, erc4337 } = read();
  assert.deepEqual([allowedToAddresses, allowedChains, maxDailyTxCount], [[PAYEE], [1, 8453], 3]);
  assert.deepEqual([solana.maxTxLamports, solana.allowedPrograms], ["250000000", [TOKEN_PROGRAM]]);
  assert.deepEqual(erc4337, { enabled: true, allowedAccounts: [], allowedBundlerHosts: ["bundler.invalid"] });
});

test("a bad value is refused by its field's name, and nothing is written", async () => {
  const before = text();
  for (const field of [
    ...["maxTxValueWei=-1", "maxTxValueWei=1 SOL", "maxDailyTxCount=1.5", "allowedToAddresses=0x12", "allowedChains=base"],
    ...[`solana.allowedPrograms=${PAYEE}`, "erc4337.allowedBundlerHosts=https://a.invalid", "killSwitch=maybe", "maxTx=1"],
  ]) {
    const { code, message } = await owner.refused(["chaingpt", "set", "gpt", field]);
    assert.deepEqual([code, message.split(":")[0]], ["chaingpt_invalid", field.split("=")[0]]);
  }
  assert.equal((await owner.raw(["chaingpt", "set", "gpt", "unrestricted=on"])).status, 1, "it needs the owner's yes");
  assert.equal(text(), before);
});

test("a change by something else is noticed, even past a stop and a start, until the owner accepts it", async () => {
  assert.equal(await isFlagged(), false);
  writeFileSync(path, JSON.stringify({ ...read(), maxTxValueWei: "1" }));
  await owner.ok(["freeze", "gpt"]);
  assert.equal(await isFlagged(), true);
  await owner.ok(["unfreeze", "gpt"]);
  assert.match(owner.transcript.at(-1), /Something other than this app has changed/);
  assert.equal(await isFlagged(), true);
  await owner.ok(["chaingpt", "accept", "gpt"]);
  assert.deepEqual([await isFlagged(), read().killSwitch, read().maxTxValueWei], [false, false, "1"]);
});

test("a stop sets the kill switch through a link, and where the file has gone", async () => {
  const real = owner.home.write("real.json", text());
  rmSync(path);
  symlinkSync(real, path);
  assert.deepEqual((await owner.ok(["freeze", "--all"])).stillRunning, []);
  assert.deepEqual([lstatSync(path).isSymbolicLink(), read().killSwitch, (await owner.status("gpt")).state], [true, true, "frozen"]);
  rmSync(path);
  assert.equal((await owner.status("gpt")).state, "active", "the agent would write its default");
  await owner.ok(["revoke", "--all"]);
  assert.equal(read().killSwitch, true);
});

test("a file that the agent can't parse counts as stopped, is left as it is, and isn't started by accident", async () => {
  writeFileSync(path, '{"killSwitch": false,}');
  await owner.ok(["freeze", "gpt"]);
  assert.equal(text(), '{"killSwitch": false,}');
  assert.match((await owner.status("gpt")).summary, /Signs nothing, because the file is not valid JSON/);
  assert.equal((await owner.refused(["unfreeze", "gpt"])).code, "chaingpt_cannot_resume");

  writeFileSync(path, `\ufeff${readFileSync(EXAMPLE, "utf8").replaceAll("\n", "\r\n")}`);
  assert.match((await owner.status("gpt")).summary, /byte order mark/);
  await set("maxDailyTxCount=1");
  assert.deepEqual([read().killSwitch, read().maxDailyTxCount, /[^\r]\n/.test(text())], [true, 1, false]);
});
