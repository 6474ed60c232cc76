// How much the app asks of an RPC, where Base's public one allows about 20 `eth_call`s in 30 seconds.
import assert from "node:assert/strict";
import { test } from "node:test";

import { bareChain, eth, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { createAccounts, guardedFleet } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { roughProxy } from "../support/rough.mjs";
import { sepoliaLike } from "../support/sepolia.mjs";

const OP_STACK_ORACLE = "0x420000000000000000000000000000000000000F";
// Answers every call with 1,000 wei.
const FLAT_FEE = "0x6103e85f5260205ff3";

/** What the RPC is asked while `work` runs. */
async function cost(rpc, work) {
  Object.assign(rpc, { calls: [], requests: 0 });
  await work();
  return { requests: rpc.requests, calls: rpc.calls.filter(({ method }) => method === "eth_call").length };
}

test("on a rollup", async (t) => {
  const [chain, trezor] = await Promise.all([sepoliaLike(), emulatedWallet("trezor", { model: "one" })]);
  t.after(() => trezor.stop());
  await chain.setCode({ address: OP_STACK_ORACLE, bytecode: FLAT_FEE });
  await chain.setBalance({ address: trezor.address, value: eth("10") });
  await chain.giveUsdc(trezor.address, usdc("1000"));
  const [owner, rpc] = [await newOwner(trezor.env), await roughProxy(chain.rpcUrl, { batchLimit: 10 })];
  await owner.ok(["network", "set", "sepolia", "--rpc-url", rpc.url]);

  for (const [name, which] of [
    ["first", "the first, which deploys the contracts"],
    ["second", "a later one"],
  ]) {
    await t.test(`a setup in words makes at most 15 eth_calls: ${which}`, async () => {
      const spent = await cost(rpc, () => owner.ok(owner.setupArgs(name, { network: "sepolia", wallet: "trezor" })));
      t.diagnostic(JSON.stringify(spent));
      assert.ok(spent.calls <= 15, `${spent.calls} calls`);
    });
  }

  await t.test("status straight after an order takes at most 3 requests, with a second RPC too", async () => {
    for (const urls of [[rpc.url], [rpc.url, chain.rpcUrl]]) {
      await owner.ok(["network", "set", "sepolia", ...urls.flatMap((url) => ["--rpc-url", url])]);
      await owner.ok(["fund", "first", "1 USDC"]);
      const spent = await cost(rpc, async () => assert.equal((await owner.status("second")).state, "active"));
      assert.ok(spent.requests <= 3, `${spent.requests} requests`);
    }
  });
});

test("status takes as few requests for any number of agents", async (t) => {
  const [owner, chain] = [await newOwner(), await bareChain(31001)];
  const rpc = await roughProxy(chain.rpcUrl, { batchLimit: 10 });
  const { hub, holder, guardian } = await guardedFleet(owner, chain, { network: "far", count: 1, rpcUrl: rpc.url });
  for (const [more, all] of [
    [11, 12],
    [388, 400],
  ]) {
    await createAccounts(chain, { hub, owner: holder, guardian, count: more });
    await owner.ok(["recover", "--network", "far", "--owner", holder]);
    const spent = await cost(rpc, async () => {
      const { agents } = await owner.ok(["status"]);
      assert.deepEqual([agents.length, agents.every(({ state }) => state === "active")], [all, true]);
    });
    t.diagnostic(`${all} agents: ${JSON.stringify(spent)}`);
    assert.deepEqual(spent, { requests: 1, calls: Math.ceil(all / 250) });
  }
});
