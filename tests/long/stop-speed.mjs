// Times a stop through an RPC that adds 100 ms to each round trip. Run it with scripts/bench.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";

import { bareChain, eth } from "../support/chain.mjs";
import { createAccounts, guardedFleet, statusOf } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { foundryBin } from "../support/paths.mjs";
import { run } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { median, timed } from "./timing.mjs";

const RUNS = 5;
const BROADCAST = "eth_sendRawTransaction";

async function ours(count) {
  const [owner, chain] = [await newOwner(), await bareChain(31001)];
  const proxy = await rpcProxy(chain.rpcUrl);
  const { hub } = await guardedFleet(owner, chain, { network: "slow", count, rpcUrl: proxy.url });
  const runs = [];
  while (runs.length < RUNS) runs.push(await timed(proxy, () => owner.ok(["freeze", "--all"]), BROADCAST));
  const { gasUsed } = await chain.receiptOf(runs[0].result.transactions[0]);
  const times = runs.map(({ ms }) => ms);
  const trips = Math.max(...runs.map((it) => it.trips));
  return { chain, proxy, hub, row: { agents: count, trips, ms: median(times), slowest: Math.max(...times), gas: Number(gasUsed) } };
}

async function oneCastEach({ chain, proxy, hub }, count) {
  const key = generatePrivateKey();
  const holder = privateKeyToAddress(key);
  const accounts = await createAccounts(chain, { hub, owner: holder, guardian: holder, count });
  await chain.setBalance({ address: holder, value: eth("1") });
  const { trips, ms } = await timed(proxy, async () => {
    for (const account of accounts) {
      const args = ["send", "--async", account, "freeze()", "--rpc-url", proxy.url, "--private-key", key];
      const { status, stderr } = await run(join(foundryBin("cast"), "cast"), args);
      assert.equal(status, 0, stderr);
    }
  }, BROADCAST);
  for (const account of accounts) assert.equal((await statusOf(chain, account)).frozen, true);
  return { agents: count, trips, ms };
}

test("a stop, from the command to its broadcast", async () => {
  const [one, fifty, many] = [await ours(1), await ours(50), await ours(500)];
  const cast = await oneCastEach(fifty, 50);
  console.table({ "ours, 1": one.row, "ours, 50": fifty.row, "ours, 500": many.row, "cast, 50": cast });
  const [faster, gasEach] = [cast.ms / fifty.row.ms, (many.row.gas - one.row.gas) / 499];
  console.log(`${faster.toFixed(0)} times faster than cast; ${gasEach.toFixed(0)} gas for each further agent`);

  for (const { row } of [one, fifty, many]) assert.ok(row.trips <= 2);
  assert.ok(faster >= 50);
  assert.ok(gasEach <= 20_000);
});
