// Whether an agent can work, and what follows once it has shown that it holds its key.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";

import { transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const owner = await newOwner();
const { chain, tokens, rpcUrl } = await owner.practiceUp();
await chain.jumpToHour(6);
const agent = await owner.hire("payer");
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
const exporting = (name, file) => ["export", name, "--out", owner.home.path(file)];

/** The checks that don't pass, each of which must have a remedy. */
async function troubles(name = "payer") {
  const { status, stdout } = await owner.raw(["--json", "doctor", name]);
  const { ready, checks } = JSON.parse(stdout);
  const found = checks.filter((check) => check.status !== "pass");
  assert.equal(status, ready ? 0 : 1);
  assert.ok(found.every(({ remedy }) => remedy));
  return found.map((check) => `${check.code} ${check.status}`);
}

test("a readiness report must be unchanged, fresh, and from this account's key", async () => {
  assert.deepEqual(await troubles(), ["signer warn"]);
  const genuine = JSON.parse(readFileSync(await agent.readinessReport(pay("1")), "utf8"));
  async function signed(changes, key = agent.settings.AEGIS_SIGNER_PRIVATE_KEY) {
    const [report, signer] = [{ ...genuine.report, ...changes }, privateKeyToAccount(key)];
    const signature = await signer.signMessage({ message: JSON.stringify(report) });
    return { ...genuine, report, proof: { ...genuine.proof, signer: signer.address, signature } };
  }
  const minutes = (from) => new Date(Date.now() + from * 60_000).toISOString();
  for (const [file, cause] of [
    [{ ...genuine, report: { ...genuine.report, legacyReady: true } }, /signature doesn't match/],
    [await signed({}, generatePrivateKey()), /is signed by 0x\w+, but the key of payer is/],
    [await signed({ identifiers: { ...genuine.report.identifiers, smartAccount: PAYEE } }), /not the permission of payer/],
    [await signed({ identifiers: { ...genuine.report.identifiers, chainId: 8453 } }), /on chain 8453/],
    [await signed({ observedAt: minutes(-6), validUntil: minutes(60) }), /more than five minutes old/],
    [await signed({ observedAt: minutes(30), validUntil: minutes(35) }), /in the future/],
    [agent.request(pay("1")), /isn't the JSON that/],
  ]) {
    assert.match((await owner.refused(["doctor", "payer", "--report", owner.file(file)])).message, cause);
  }
  assert.deepEqual((await owner.status("payer")).connection, { since: null, keyHeld: true, leftoverHandoffs: [], tunnel: null });
  assert.equal((await owner.refused(["delete-handoff", "payer"])).code, "not_connected");
});

test("a good one, even as Windows saves it, connects the agent and erases our copy of its key", async () => {
  await owner.ok(exporting("payer", "spare.zip"));
  const report = readFileSync(await agent.readinessReport(pay("1")), "utf8");
  await owner.ok(["doctor", "payer", "--report", owner.file(`\ufeff${report.replaceAll("\n", "\r\n")}`)]);
  const { connection } = await owner.status("payer");
  assert.deepEqual([connection.keyHeld, connection.leftoverHandoffs.length, await troubles()], [false, 2, []]);

  const { code, message } = await owner.refused(exporting("payer", "again.zip"));
  assert.equal(code, "key_erased");
  assert.match(message, /rotate/);
});

test("its handoffs are deleted, but not another file that has taken one's place", async () => {
  await owner.ok(owner.setupArgs("bystander"));
  copyFileSync(owner.home.path("bystander.zip"), owner.home.path("spare.zip"));
  assert.deepEqual((await owner.ok(["delete-handoff", "payer"])).deleted, [agent.zip]);
  assert.deepEqual([existsSync(agent.zip), existsSync(owner.home.path("spare.zip"))], [false, true]);
});

test("with --keep-key it can still be exported", async () => {
  const kept = await owner.ok(owner.setupArgs("kept", { flags: ["--keep-key"] }));
  await chain.sendAsAgent(kept.agent, pay("1"));
  assert.deepEqual(await troubles("kept"), []);
  await owner.ok(exporting("kept", "kept-again.zip"));
});

test("an agent whose RPC refuses it isn't ready", async () => {
  const agentsRpc = await rpcProxy(rpcUrl);
  await owner.ok(["network", "set", "practice", "--agent-rpc-url", agentsRpc.url]);
  agentsRpc.on.any = () => ({ status: 403 });
  assert.deepEqual(await troubles(), ["route fail"]);
});
