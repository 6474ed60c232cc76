// What each release stored and deployed, opened and operated by this one. Never change a fixture to make this pass.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { beginChain, GATEWAY_PORT, placeGuardian } from "../releases/world.mjs";
import { installAgent } from "../support/agent.mjs";
import { eth, sendEth } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { root } from "../support/paths.mjs";
import { newTool } from "../support/tool.mjs";

// These follow the clock, or the fees.
const PASSING = /^(readAt|resetsAt|spentToday|leftToday|operationsLeft|reserve|unwatchedSince|leftoverHandoffs)$/;
// These are for people, and may be reworded.
const WORDS = /^(summary|details|title|effects)$/;
const releases = join(root, "tests/releases");
const ledger = await emulatedWallet("ledger");

/** A later answer may have more fields, but none fewer or different. */
function assertKeeps(now, then, path) {
  if (then === null || typeof then !== "object") return assert.equal(now, then, path);
  if (Array.isArray(then)) assert.equal(now.length, then.length, path);
  for (const [key, value] of Object.entries(then)) {
    assert.ok(key in now, `${path}.${key}`);
    if (!PASSING.test(key) && !WORDS.test(key)) assertKeeps(now[key], value, `${path}.${key}`);
  }
}

test("this version has its fixture", async () => {
  const [, version] = (await (await newOwner()).raw(["--version"])).stdout.trim().split(" ");
  assert.ok(readdirSync(releases).includes(version), "run node tests/releases/make.mjs");
});

for (const version of readdirSync(releases).filter((name) => /^\d/.test(name))) {
  test(`release ${version}`, async (t) => {
    const read = (name) => JSON.parse(readFileSync(join(releases, version, name), "utf8"));
    const { began, transactions } = read("chain.json");
    const chain = await beginChain(began, ledger.address);
    t.after(chain.stop);
    for (const { at, signed } of transactions) {
      await chain.setNextBlockTimestamp({ timestamp: BigInt(at) });
      assert.equal((await chain.receiptOf(await chain.sendRawTransaction({ serializedTransaction: signed }))).status, "success");
    }
    const owner = await newOwner(ledger.env);
    cpSync(join(releases, version, "data"), owner.dataDir, { recursive: true });
    placeGuardian(owner);
    const zip = join(releases, version, "payer.zip");
    const pay = (amount) => sendEth(PAYEE, eth(amount));

    await t.test("its data opens whole, and gives the answers that it gave", async () => {
      for (const [line, then] of Object.entries(read("answers.json"))) {
        assertKeeps(await owner.ok([...line.split(" "), ...(line === "activity" ? ["--offline"] : [])]), then, line);
      }
    });

    await chain.request({ method: "evm_setTime", params: [Math.max(Math.ceil(Date.now() / 1000), transactions.at(-1).at + 1)] });
    await chain.mine({ blocks: 1 });
    const agent = await installAgent(zip);

    await t.test("its open order is finished with the signature that it has", async () => {
      assert.equal((await owner.ok(["resume"])).confirmations, 0);
      assert.equal(await chain.balanceOf(agent.account), eth("1.24"));
    });

    await t.test("its handoff verifies, pays, and reaches the gateway, and its encrypted key opens", async () => {
      assert.equal((await owner.ok(["verify", zip])).signer, ledger.address);
      await agent.does(pay("0.01"));
      const gateway = owner.start(["gateway", "--port", String(GATEWAY_PORT)]);
      await gateway.printed(/\n/);
      assert.equal((await agent.doctor()).exitStatus, 0);
      await (await newTool(zip)).ok("pay", PAYEE, "0.000001 ETH", "--memo", "From an old handoff");
      assert.equal((await owner.activity("payer", "--kind", "action"))[0].memo, "From an old handoff");
      await gateway.stop();
      await owner.ok(["export", "payer", "--out", "again.zip"]);
      const again = await installAgent(owner.home.path("again.zip"));
      assert.equal(again.settings.AEGIS_SIGNER_PRIVATE_KEY, agent.settings.AEGIS_SIGNER_PRIVATE_KEY);
    });

    await t.test("its accounts take orders, are stopped by its guardian, and give everything back", async () => {
      await owner.ok(["holds", "add", agent.requestFile(pay("0.06"))]);
      await owner.ok(["holds", "approve", (await owner.ok(["holds", "list"])).holds.at(-1).id]);
      await agent.does(pay("0.06"));
      const limit = { asset: "native", maxPerTx: "0.2 ETH", maxDaily: "1 ETH" };
      await owner.ok(["limits", "payer", "--policy", owner.file(payerPolicy({ limit }))]);
      await agent.does(pay("0.2"));
      await owner.ok(["rotate", "frozen", "--out", "rotated.zip"]);
      assert.equal((await owner.ok(["freeze", "--all"])).confirmations, 0);
      await agent.isDenied(pay("0.01"));
      assert.match((await owner.explain("payer", agent.requestFile(pay("0.01")))).message, /frozen/);
      await owner.ok(["revoke", "--all", "--withdraw"]);
      assert.deepEqual([await chain.balanceOf(agent.account), await chain.depositOf(agent.account)], [0n, 0n]);
    });

    await t.test("a new computer finds them from the chain alone", async () => {
      const fresh = await newOwner();
      await fresh.ok(["network", "add", "own", "--rpc-url", chain.rpcUrl]);
      assert.equal((await fresh.ok(["recover", "--network", "own", "--owner", ledger.address])).agents.length, 2);
    });
  });
}
