import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { afterEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { toHex } from "viem";

import { usdc } from "../support/chain.mjs";
import { statusOf } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const owner = await newOwner({ AEGIS_OWNER_RPC_PATIENCE: "2" });
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const [first, second] = [await rpcProxy(practice.rpcUrl), await rpcProxy(practice.rpcUrl)];
const use = (...proxies) => owner.ok(["network", "set", "practice", ...proxies.flatMap(({ url }) => ["--rpc-url", url])]);
const { account } = (await owner.ok(owner.setupArgs("payer"))).agent;
await use(first, second);

afterEach(async () => {
  first.on = {};
  second.on = {};
  if ((await statusOf(chain, account)).frozen) await owner.ok(["unfreeze", "payer"]);
});

/** Answers as a node that has seen nothing after block `number`, and takes any transaction. */
const stuckAt = (number) => async (request, forward) => {
  if (request.method === "eth_getTransactionReceipt") return { result: null };
  if (request.method === "eth_sendRawTransaction") return { result: toHex(1, { size: 32 }) };
  const isLater = (param) => typeof param === "string" && param.length < 12 && Number(param) > number;
  if (request.params?.some(isLater)) return { error: { code: -32000, message: "header not found" } };
  request.params = request.params?.map((param) => (["latest", "pending"].includes(param) ? toHex(number) : param));
  return forward();
};

const FAULTS = {
  "HTTP 429": { code: "rpc_throttled", any: () => ({ status: 429 }) },
  "error -32016": { code: "rpc_throttled", any: () => ({ error: { code: -32016, message: "over rate limit" } }) },
  "dropped replies": { code: "rpc_unreachable", any: () => Promise.reject(new Error("dropped")) },
  nonsense: { code: "rpc_nonsense", any: () => ({ result: { hello: ["world"] } }) },
  "the wrong chain": { code: "wrong_chain", eth_chainId: () => ({ result: toHex(8453) }) },
};

async function everythingWorks() {
  const before = await chain.balanceOf(account, tokens.USDC);
  await owner.ok(["fund", "payer", "1 USDC"]);
  const { state, assets } = await owner.status("payer");
  assert.deepEqual([state, BigInt(assets[0].balance.units)], ["active", before + usdc("1")]);
  await owner.ok(["freeze", "--all"]);
  assert.equal((await statusOf(chain, account)).frozen, true);
}

for (const [name, { code, ...handlers }] of Object.entries(FAULTS)) {
  test(`with ${name} from the first RPC, the second is used`, async () => {
    first.on = handlers;
    await everythingWorks();
  });

  test(`with ${name} from both, that is the error, and nothing shows as zero`, async () => {
    first.on = second.on = handlers;
    const [refusal, { agents, guardians }] = await Promise.all([owner.refused(["revoke", "payer"]), owner.ok(["status"])]);
    assert.equal(refusal.code, code, refusal.message);
    assert.deepEqual([agents[0].state, agents[0].assets, agents[0].gas], ["unknown", [], null]);
    assert.ok(agents[0].readAt && agents[0].problem);
    assert.equal(guardians[0].balance, null);
  });
}

test("an RPC that never answers is passed over", async () => {
  first.on.any = () => new Promise(() => {});
  await everythingWorks();
});

test("a lagging RPC is passed over, though it is the quicker one", async () => {
  await owner.ok(["freeze", "--all"]);
  const whileFrozen = Number(await chain.getBlockNumber());
  await owner.ok(["unfreeze", "payer"]);
  await chain.mine({ blocks: 3 });
  first.on.any = stuckAt(whileFrozen);
  second.on.any = (_, forward) => sleep(10).then(forward);
  await everythingWorks();
});

test("an only RPC that lags doesn't make a finished order look undone", async () => {
  const before = Number(await chain.getBlockNumber());
  await owner.ok(["fund", "payer", "1 USDC"]);
  first.on.any = second.on.any = stuckAt(before);
  assert.deepEqual((await owner.ok(["status"])).openOrders, []);
});

test("a stop goes to every RPC", async () => {
  const got = [];
  first.on.eth_sendRawTransaction = second.on.eth_sendRawTransaction = async ({ params: [raw] }, forward) => {
    got.push(raw);
    await until("the other RPC to get it too", () => got.length > 1);
    return forward();
  };
  await owner.ok(["freeze", "--all"]);
  assert.equal(got[0], got[1]);
});

test("a stop outlasts a rate limit that fails any other command", async () => {
  let refusals = 10;
  const throttle = (_, forward) => (refusals-- > 0 ? { status: 429 } : forward());
  first.on.eth_getTransactionCount = second.on.eth_getTransactionCount = throttle;
  assert.equal((await owner.ok(["freeze", "--all"])).confirmations, 0);
});

test("a rate limit on the simulation isn't called a revert", async () => {
  first.on.eth_estimateGas = second.on.eth_estimateGas = FAULTS["error -32016"].any;
  assert.equal((await owner.refused(["revoke", "payer"])).code, "rpc_throttled");
});

test("a report is whole through RPCs that cap the range of logs", async () => {
  const report = async (name) => {
    await owner.ok(["report", "payer", "--out", owner.home.path(name)]);
    return readFileSync(owner.home.path(name), "utf8").split("What happened")[1];
  };
  const uncapped = await report("uncapped.txt");
  first.on.eth_getLogs = second.on.eth_getLogs = ({ params: [{ fromBlock, toBlock }] }, forward) =>
    toBlock - fromBlock >= 10 ? { error: { code: -32602, message: "at most 10 blocks" } } : forward();
  assert.match(uncapped, /STOPPED/);
  assert.equal(await report("capped.txt"), uncapped);
});
