// Bad input gets a clear error before anything is signed. The parsers' own tests have the finer cases.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { zeroAddress } from "viem";
import { generatePrivateKey } from "viem/accounts";

import { eth, newAddress } from "../support/chain.mjs";
import { newOwner, payerPolicy } from "../support/owner.mjs";
import { assertNoSecret, contentsUnder } from "../support/secrets.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain } = practice;
const nonce = await chain.nonceOf(practice.owner);

const CHECKSUMMED = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed";
const PRIVATE_KEY = generatePrivateKey();
const SEED_PHRASE = "legal winner thank year wave sausage worth useful legal winner thank yellow";

const capped = (maxPerTx) => payerPolicy({ limit: { maxPerTx, maxDaily: "5000 USDC" } });
const paying = (...allowedRecipients) => payerPolicy({ constraints: { allowedRecipients } });
const expiring = (validUntil) => payerPolicy({ duration: { validUntil } });
const many = (count) => Array.from({ length: count }, newAddress);

async function assertNothingHappened() {
  assert.equal(await chain.nonceOf(practice.owner), nonce);
  assert.equal(existsSync(owner.home.path("agent.zip")), false);
}

/** Each row is what is wrong, the setup's settings, the error's code, and what its message must name. */
function refusals(title, rows) {
  test(title, async (t) => {
    for (const [what, { name = "agent", ...settings }, code, naming = /./] of rows) {
      await t.test(what, async () => {
        const error = await owner.refused(owner.setupArgs(name, { out: owner.home.path("agent.zip"), ...settings }));
        assert.equal(error.code, code, error.message);
        assert.match(error.message, naming);
        await assertNothingHappened();
      });
    }
  });
}

refusals("addresses", [
  ["a wrong checksum", { policy: paying(CHECKSUMMED.replace("aA", "aa")) }, "address_checksum", /typo/],
  ["another network's", { policy: paying(`base:${CHECKSUMMED}`) }, "address_other_network"],
  ["another chain's", { policy: paying(`ethereum:${CHECKSUMMED}@8453`) }, "address_other_network"],
  ["zero", { policy: paying(zeroAddress) }, "address_zero"],
  ["an ENS name", { policy: paying("shop.eth") }, "address_is_name", /address/],
  ["a private key as a recipient", { policy: paying(PRIVATE_KEY) }, "secret_pasted"],
  ["a private key as the agent's address", { flags: ["--agent-address", PRIVATE_KEY] }, "secret_pasted"],
  ["a seed phrase", { flags: ["--agent-address", SEED_PHRASE] }, "secret_pasted"],
]);

refusals("names and dates", [
  ["a blank name", { name: "  " }, "name_blank"],
  ["a name of 201 characters", { name: "é".repeat(201) }, "name_too_long", /200/],
  ["a name with a control character", { name: "a\x1b[2Jb" }, "name_control_character"],
  ["an unknown network", { network: "practise" }, "unknown_network", /practice/],
  ["03/04/2027", { policy: expiring("03/04/2027") }, "expiry_ambiguous"],
  ["an expiry in the past", { policy: expiring("2020-01-01") }, "expiry_past"],
]);

const assetLimits = many(17).map((asset) => ({ asset, maxPerTx: "1", maxDaily: "1" }));
refusals("policy files", [
  ["a zero cap", { policy: capped("0") }, "ambiguous_zero", /"unlimited"/],
  ["an empty list", { policy: paying() }, "ambiguous_empty", /"anyone"/],
  ["an unknown key", { policy: payerPolicy({ limit: { maxYearly: "1" } }) }, "unknown_key", /maxYearly/],
  ["wrong decimals", { policy: payerPolicy({ limit: { decimals: 18 } }) }, "decimals_mismatch", /18/],
  [
    "a limit that can't be enforced",
    { policy: payerPolicy({ constraints: { allowUnlistedAssets: true } }) },
    "unenforceable_limit",
    /allowUnlistedAssets/,
  ],
  ["half a file", { policy: JSON.stringify(payerPolicy()).slice(0, 60) }, "file_not_json"],
  ["deep nesting", { policy: "[".repeat(100_000) + "]".repeat(100_000) }, "file_too_deep"],
  ["over 1 MB", { policy: JSON.stringify(payerPolicy()).padEnd(1_100_000) }, "file_too_large"],
  ["17 assets", { policy: payerPolicy({ constraints: { assetLimits } }) }, "too_many_assets", /16/],
  ["201 recipients", { policy: paying(...many(201)) }, "too_many_recipients", /200/],
]);

mkdirSync(owner.home.path("project/.git"), { recursive: true });
owner.home.write("project/.git/HEAD", "ref: refs/heads/main\n");
const existing = owner.home.write("existing.zip", "an earlier file");
refusals("places to save the handoff", [
  ["a folder that doesn't exist", { out: owner.home.path("nowhere/a.zip") }, "destination_no_folder"],
  ["a file that exists", { out: existing }, "destination_exists"],
  ["a Git work tree", { out: owner.home.path("project/a.zip") }, "destination_in_git"],
  ["a name that isn't a ZIP's", { out: owner.home.path("a.txt") }, "destination_not_zip"],
  // Unlike a folder's permissions, this stops root too.
  ["a name too long to write", { out: owner.home.path(`${"a".repeat(300)}.zip`) }, "destination_not_writable"],
]);

test("without --yes and with no terminal, nothing is signed", async () => {
  assert.notEqual((await owner.raw(owner.setupArgs("agent"))).status, 0);
  await assertNothingHappened();
});

test("the refusals left no agent behind, replaced no file and kept no secret", async () => {
  assert.deepEqual((await owner.ok(["status"])).agents, []);
  assert.equal(readFileSync(existing, "utf8"), "an earlier file");
  assert.equal(await chain.balanceOf(practice.owner), eth("100"));
  const places = [...contentsUnder(owner.dataDir), ["the output", owner.transcript.join("\n")]];
  assertNoSecret({ PRIVATE_KEY, SEED_PHRASE }, places);
});

test("the same name then sets up, with as many recipients as are allowed", async () => {
  await owner.ok(owner.setupArgs("agent", { policy: paying(...many(200)) }));
  const { state, summary } = await owner.status("agent");
  assert.equal(state, "active");
  assert.match(summary, /200 addresses/);
});
