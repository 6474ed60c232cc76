// A handoff that we didn't write: `add` and the agent's own offline check must agree on each.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";

import { createArgs, hostedService } from "../support/hosted/service.mjs";
import { newOwner, payerPolicy } from "../support/owner.mjs";
import { tools } from "../support/paths.mjs";
import { run } from "../support/process.mjs";

const owner = await newOwner();
const { chain } = await owner.practiceUp();
await owner.ok(createArgs(await hostedService(chain), "a", owner.file(payerPolicy())));
await owner.ok(["export", "a", "--out", owner.home.path("a.zip")]);
await owner.ok(["remove", "a"]);
const genuine = Object.entries(unzipSync(readFileSync(owner.home.path("a.zip")))).map(([path, bytes]) => [path, strFromU8(bytes)]);

const [SETTINGS, README] = ["a.runtime.env", "START-HERE.md"];
const mode = (bits) => ({ os: 3, attrs: bits << 16 });
const PRIVATE = mode(0o100600);

/** Zips the handoff again, with true digests for `files`. `entries` are added after those are taken. */
function rezip({ files = {}, manifest = () => {}, json = (text) => text, entries = {}, prefix = "", level = 6 } = {}) {
  const contents = Object.fromEntries(genuine);
  for (const [path, edit] of Object.entries(files)) contents[path] = edit(contents[path]);
  const parsed = JSON.parse(contents["handoff.json"]);
  for (const path in parsed.integrity) parsed.integrity[path] = `sha256:${createHash("sha256").update(contents[path]).digest("hex")}`;
  manifest(parsed);
  contents["handoff.json"] = json(JSON.stringify(parsed));
  const all = Object.entries(contents).map(([path, text]) => [prefix + path, [strToU8(text), PRIVATE]]);
  const added = Object.entries(entries).map(([path, [text, options = PRIVATE]]) => [path, [strToU8(text), options]]);
  return Buffer.from(zipSync(Object.fromEntries([...all, ...added]), { level }));
}
const renamed = (zip, from, to) => Buffer.from(zip.toString("latin1").replaceAll(from, to), "latin1");
const settings = (edit) => rezip({ files: { [SETTINGS]: edit } });
const extra = (path, text = "x", options) => rezip({ entries: { [path]: [text, options] } });

const SOUND = {
  "zipped again by another tool": rezip(),
  "stored, not compressed": rezip({ level: 0 }),
  "with ./ before each name": rezip({ prefix: "./" }),
  "with an entry for a folder": extra("secrets/", "", mode(0o40700)),
  "with Windows line ends": settings((text) => text.replaceAll("\n", "\r\n")),
  "with export and quotes": settings((text) => text.replace(/^(\w+)=(.*)$/gm, 'export $1="$2"')),
  "with a name in another script": rezip({ manifest: ({ agent }) => (agent.name = "会計") }),
};

const UNSOUND = {
  "that is empty": Buffer.alloc(0),
  "that is cut short": rezip().subarray(0, 900),
  "inside a folder": rezip({ prefix: "handoff/" }),
  "with a file too many": extra("notes.txt"),
  "that climbs out": extra("../outside"),
  "with an absolute path": extra("/etc/outside"),
  "with a drive": extra("C:/outside"),
  "with a backslash": extra("secrets\\outside"),
  "with a link": extra(README, "/etc/passwd", mode(0o120777)),
  "with one name twice": renamed(extra("START-THERE.m"), "START-THERE.m", README),
  "with one name spelled two ways": extra(`./${README}`),
  "with 129 entries": rezip({ entries: Object.fromEntries(Array.from({ length: 124 }, (_, index) => [`${index}/`, [""]])) }),
  "that unpacks to 17 MiB": rezip({ files: { [README]: () => "0".repeat(17 << 20) } }),
  "with 3 MiB of instructions": rezip({ files: { [README]: () => "0".repeat(3 << 20) } }),
  "with 300 KiB of settings": settings((text) => `${text}#${"0".repeat(300 << 10)}\n`),
  "with a changed file": extra(README, "changed"),
  "with a changed secret": extra("secrets/runtime-secrets.env", "AEGIS_RPC_URL=http://127.0.0.1:1\n"),
  "of another version": rezip({ manifest: (it) => (it.schemaVersion = "aegis.handoff.v2") }),
  "with an unknown field": rezip({ manifest: (it) => (it.note = "") }),
  "with a field twice": rezip({ json: (text) => text.replace("{", '{"createdAt":"2027-01-01T00:00:00Z",') }),
  "with a byte order mark": rezip({ json: (text) => `\ufeff${text}` }),
  "nested 100,000 deep": rezip({ json: () => "[".repeat(100_000) }),
  "with a chain id of zero": rezip({ manifest: ({ agent }) => (agent.chainId = 0) }),
  "with a line break in its name": rezip({ manifest: ({ agent }) => (agent.name = "a\nb") }),
  "with a runbook that isn't HTTPS": rezip({ manifest: (it) => (it.runbookUrl = "http://runbook.invalid") }),
  "that names a file outside it": rezip({ manifest: ({ files }) => (files.agentReadme = `../${README}`) }),
  "that hides its key": rezip({ manifest: ({ agent }) => (agent.signerType = "external") }),
  "whose files name two accounts": settings((text) => text.replace(/(ACCOUNT_ADDRESS=0x).*/, `$1${"1".repeat(40)}`)),
  "with a management key in its settings": settings((text) => `${text}AEGIS_API_KEY=aegissa_x\n`),
  "with a setting twice": settings((text) => `${text}AEGIS_ROUTE_MODE=bundler\n`),
  "with a credential in its API's URL": settings((text) => text.replace("http://", "http://user:pass@")),
};

async function verdicts(bytes) {
  const zip = owner.home.write("case.zip", bytes);
  const [sdk, ours] = await Promise.all([
    run(join(tools, "agent/bin/aegis"), ["handoff", "check", zip, "--offline", "--json"], { env: owner.home.env }),
    owner.raw(["--json", "add", "b", "--kind", "hosted", "--network", "practice", "--file", zip]),
  ]);
  if (ours.status === 0) await owner.ok(["remove", "b"]);
  else assert.match(JSON.parse(ours.stdout).error.code, /^handoff_/);
  return { sdk: sdk.status === 0, ours: ours.status === 0 };
}

for (const [cases, passes] of [[SOUND, true], [UNSOUND, false]]) {
  for (const [name, bytes] of Object.entries(cases)) {
    test(`both ${passes ? "take" : "refuse"} one ${name}`, async () => assert.deepEqual(await verdicts(bytes), { sdk: passes, ours: passes }));
  }
}
