// Stops on a chain that prices gas as EIP-8037 and EIP-8038 do. anvil has neither, so a proxy inflates its
// estimates, and refuses a transaction whose gas limit is below them.
import assert from "node:assert/strict";
import { test } from "node:test";

import { bareChain } from "../support/chain.mjs";
import { createAccounts, deployContracts, guardedFleet, statusOf } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { roughProxy } from "../support/rough.mjs";

const [owner, chain] = [await newOwner(), await bareChain(31001)];
const rough = await roughProxy(chain.rpcUrl);
const rpc = await rpcProxy(rough.url);
// Only on version 1 does a stop cost gas for each agent.
const hub = await deployContracts(chain, 1);
const { holder, guardian, accounts } = await guardedFleet(owner, chain, { network: "dear", count: 500, rpcUrl: rpc.url, hub });
const reserve = async () => BigInt((await owner.ok(["guardian", "status"])).guardians[0].reserve.units);

test("the guardian's reserve follows the price list", async () => {
  await chain.setNextBlockBaseFeePerGas({ baseFeePerGas: 10n ** 9n });
  await chain.mine({ blocks: 1 });
  const before = await reserve();
  rough.switches = { dearGas: true };
  assert.ok((await reserve()) >= 3n * before);
});

test("500 agents stop in one transaction, under the cap", async () => {
  const { stops } = await owner.ok(["freeze", "--all"]);
  assert.deepEqual([stops[0].agents.filter(({ stopped }) => stopped).length, await chain.nonceOf(guardian)], [500, 1]);
  const { gas } = await chain.getTransaction({ hash: stops[0].transactions.at(-1) });
  assert.ok(gas > 500n * 20_700n && gas <= 2n ** 24n, String(gas));
  assert.equal((await statusOf(chain, accounts.at(-1))).frozen, true);
});

test("a stop that no transaction can hold goes in parts, and leaves out no agent made elsewhere", async () => {
  rough.switches = {};
  const elsewhere = (await createAccounts(chain, { hub, owner: holder, guardian, count: 1 })).at(-1);
  // As on a chain where 300 freezes fill a transaction.
  rpc.on.eth_estimateGas = async (_, forward) => {
    const reply = await forward();
    return Number(reply.result) > 4_000_000 ? { error: { code: -32000, message: "gas required exceeds allowance (16777216)" } } : reply;
  };
  const before = await statusOf(chain, accounts[0]);
  const { stops } = await owner.ok(["freeze", "--all"]);
  assert.deepEqual([stops[0].agents.filter(({ stopped }) => stopped).length, await chain.nonceOf(guardian)], [501, 4]);
  assert.equal((await statusOf(chain, elsewhere)).frozen, true);
  assert.equal((await statusOf(chain, accounts[0])).version, before.version + 1);
});
