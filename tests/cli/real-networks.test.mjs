// Each way in which a public RPC differs from anvil, alone. History has a file of its own.
import assert from "node:assert/strict";
import { afterEach, test } from "node:test";

import { bareChain, eth, HOUR, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { statusOf } from "../support/fleet.mjs";
import { newOwner, payerPolicy } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { roughProxy } from "../support/rough.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const [rpc, spare] = [await roughProxy(chain.rpcUrl), await roughProxy(chain.rpcUrl)];
const { account } = (await owner.ok(owner.setupArgs("payer"))).agent;

const use = (...proxies) => owner.ok(["network", "set", "practice", ...proxies.flatMap(({ url }) => ["--rpc-url", url])]);
const inWords = (name) => owner.setupArgs(name, { flags: ["--signing", "readable"] });
const refused = (method) => rpc.calls.filter((call) => call.refused && call.method === method);
const shortcomings = async () => (await owner.ok(["network", "check", "practice"])).shortcomings;
await owner.ok(["network", "set", "practice", "--rpc-url", rpc.url, "--agent-rpc-url", chain.rpcUrl]);

afterEach(async () => {
  for (const proxy of [rpc, spare]) Object.assign(proxy, { switches: {}, calls: [] });
  await use(rpc);
  if ((await statusOf(chain, account)).frozen) await owner.ok(["unfreeze", "payer"]);
});

const THROTTLES = {
  "HTTP 429 in a window": { calls: 3, seconds: 3, methods: ["eth_call"], as: 429 },
  "-32016 from a bucket": { burst: 2, everySeconds: 2, methods: ["eth_call"], as: -32016 },
};
for (const [name, throttle] of Object.entries(THROTTLES)) {
  test(`a setup in words waits out ${name}, and says so`, async () => {
    rpc.switches = { throttle };
    const { agent } = await owner.ok(inWords(`patient${throttle.as}`));
    assert.equal(agent.state, "active");
    assert.match(owner.transcript.at(-1), /Waiting for the RPC at 127\.0\.0\.1:\d+, which is limiting requests\./);
    assert.ok(refused("eth_call").length < 40, `${refused("eth_call").length} refusals`);
  });
}

test("a limit on every method, smaller than one batch, is waited out too", async () => {
  rpc.switches = { throttle: { burst: 3, everySeconds: 0.3, as: 429 } };
  assert.equal((await owner.status("payer")).state, "active");
  assert.ok(rpc.calls.some((call) => call.refused));
});

test("a stop gets through a limit on every method that lets no two calls go together", async () => {
  rpc.switches = { throttle: { burst: 1, everySeconds: 0.2, as: 429 } };
  const { transactions, stops } = await owner.ok(["freeze", "payer"]);
  assert.deepEqual([transactions.length, stops[0].agents[0].stopped], [1, true]);
});

test("a transfer whose reply is lost, and whose receipt comes late, isn't called replaced", async () => {
  const lossy = await rpcProxy(chain.rpcUrl);
  await use(lossy);
  let [sends, looks] = [0, 0];
  lossy.on.eth_sendRawTransaction = async (_, forward) => {
    if (++sends > 1) return { error: { code: -32000, message: "nonce too low" } };
    await forward();
    throw new Error("lost on the way back");
  };
  lossy.on.eth_getTransactionReceipt = lossy.on.eth_getTransactionByHash = () => (++looks < 8 ? { result: null } : undefined);
  const before = await chain.balanceOf(account, tokens.USDC);
  await owner.ok(["fund", "payer", "6 USDC"]);
  assert.equal(await chain.balanceOf(account, tokens.USDC), before + usdc("6"));
});

test("with the calls used up, a stop doesn't wait for one", async () => {
  rpc.switches = { throttle: { calls: 0, seconds: 3600, methods: ["eth_call", "eth_estimateGas"], as: 429 } };
  const { stops, confirmations } = await owner.ok(["freeze", "--all"]);
  assert.deepEqual([confirmations, stops[0].agents.every(({ stopped }) => stopped)], [0, true]);
  // Only afterwards does it ask for the names of agents that were made elsewhere.
  const methods = rpc.calls.map(({ method }) => method);
  assert.ok(!methods.slice(0, methods.lastIndexOf("eth_sendRawTransaction")).includes("eth_call"), methods.join());
  const frozen = stops[0].agents.map(({ name }) => name);
  rpc.switches = {};
  await owner.ok(["unfreeze", ...frozen]);
});

for (const [name, switches] of Object.entries({ down: { down: true }, throttled: { throttle: { calls: 0, seconds: 3600 } } })) {
  test(`with the first RPC ${name}, the next serves, and the check says so`, async () => {
    await use(rpc, spare);
    rpc.switches = switches;
    await owner.ok(["fund", "payer", "1 USDC"]);
    assert.doesNotMatch(owner.transcript.at(-1), /Waiting for the RPC/);
    const [unusable] = (await shortcomings()).filter(({ code }) => code === "unusable");
    assert.equal(`http://${unusable.of.replace("RPC ", "")}`, rpc.url);
  });
}

for (const switches of [{ noOverrides: true }, { batchLimit: 0 }, { batchLimit: 3 }]) {
  test(`status is the same with ${JSON.stringify(switches)}`, async () => {
    const read = async () => {
      const { agents, guardians } = await owner.ok(["status"]);
      return { agents: agents.map((agent) => ({ ...agent, readAt: null })), guardians };
    };
    const plain = await read();
    rpc.switches = switches;
    assert.deepEqual(await read(), plain);
    assert.equal(plain.agents[0].state, "active");
  });
}

test("the check says what each RPC can't do, and what that costs", async () => {
  assert.deepEqual(await shortcomings(), []);
  rpc.switches = { noOverrides: true, batchLimit: 0, noLogs: true };
  const alone = await shortcomings();
  assert.deepEqual(alone.map(({ code }) => code).sort(), ["no_batches", "no_logs", "no_state_overrides"]);
  assert.match(alone.find(({ code }) => code === "no_logs").cost, /activity/i);

  spare.switches = { logRange: 10 };
  await use(rpc, spare);
  const together = await shortcomings();
  assert.match(together.find(({ code }) => code === "no_logs").cost, /Another RPC/);
  assert.match(together.find(({ code }) => code === "log_range").what, / 10 blocks/);

  await use(rpc);
  rpc.switches = { pruned: { keep: 5, as: 4444 } };
  assert.match((await shortcomings()).find(({ code }) => code === "pruned").what, /less than a day/);
});

for (const every of [1, 2]) {
  test(`a setup, a stop and a withdrawal go through where ${every === 1 ? "the node" : "every other node"} is behind`, async () => {
    await chain.setBalance({ address: await owner.guardian(), value: 0n });
    rpc.switches = { behind: { blocks: 3, every, seconds: 0.5 }, noPending: true };
    const { agent } = await owner.ok(inWords(`lagged${every}`));
    assert.deepEqual([agent.state, agent.assets[0].balance.text], ["active", "100 USDC"]);
    assert.equal((await owner.ok(["freeze", agent.name])).confirmations, 0);
    assert.equal((await owner.status(agent.name)).state, "frozen");
    await owner.ok(["revoke", agent.name, "--withdraw"]);
    assert.equal(await chain.balanceOf(agent.account, tokens.USDC), 0n);
    assert.deepEqual((await owner.ok(["status"])).openOrders, []);
  });
}

test("a stale nonce fails no order and no stop, and blames nobody", async () => {
  rpc.switches = { staleNonce: { seconds: 3600 } };
  const before = await chain.balanceOf(account, tokens.USDC);
  for (const amount of ["1 USDC", "2 USDC"]) await owner.ok(["fund", "payer", amount]);
  assert.equal(await chain.balanceOf(account, tokens.USDC), before + usdc("3"));
  for (let round = 0; round < 2; round += 1) {
    assert.equal((await owner.ok(["freeze", "payer"])).confirmations, 0);
    await owner.ok(["unfreeze", "payer", "--signing", "readable"]);
  }
  assert.deepEqual((await owner.ok(["status"])).openOrders, []);
});

test("a wallet that may have one transaction in flight waits, and then sends", async () => {
  rpc.switches = { oneInFlight: { seconds: 2 } };
  const before = await chain.balanceOf(account);
  assert.equal((await owner.ok(["fund", "payer", "1 USDC", "0.01 ETH"])).confirmations, 2);
  assert.equal(await chain.balanceOf(account), before + eth("0.01"));
  assert.ok(refused("eth_sendRawTransaction").length > 0);
});

test("without web3_sha3, a setup warns and goes on", async () => {
  await owner.ok(["network", "set", "practice", "--agent-rpc-url", rpc.url]);
  rpc.switches = { noSha3: true };
  await owner.ok(owner.setupArgs("hashless"));
  assert.match(owner.transcript.at(-1), /doesn't offer web3_sha3\. The agent's MCP server can't/);
  const { checks } = await owner.ok(["doctor", "hashless"]);
  assert.equal(checks.find(({ code }) => code === "route").status, "warn");
});

for (const hours of [-3, 3]) {
  test(`with this computer's clock ${hours} hours off, an hour is an hour, and the skew is reported`, async (t) => {
    const other = await bareChain(84532, { timestamp: Math.floor(Date.now() / 1000) - hours * HOUR });
    const trezor = await emulatedWallet("trezor", { model: "one" });
    t.after(() => trezor.stop());
    await other.setBalance({ address: trezor.address, value: eth("10") });
    const traveller = await newOwner(trezor.env);
    await traveller.ok(["network", "add", "far", "--rpc-url", other.rpcUrl]);
    const policy = payerPolicy({ limit: { asset: "native", maxPerTx: "0.1 ETH", maxDaily: "0.1 ETH" }, duration: { validUntil: "1h" } });
    const { agent } = await traveller.ok(traveller.setupArgs("brief", { network: "far", wallet: "trezor", policy, fund: [] }));
    const skew = new RegExp(`clock is 3 hours ${hours > 0 ? "ahead of" : "behind"} far's`);
    assert.match(traveller.transcript.at(-1), skew);

    const lasts = Date.parse(agent.expiresAt) / 1000 - Number((await other.getBlock()).timestamp);
    assert.ok(lasts > HOUR / 2 && lasts <= HOUR + 60, `${lasts} seconds`);
    assert.equal(agent.state, "active");
    assert.match((await traveller.ok(["network", "check", "far"])).shortcomings.at(-1).what, skew);
  });
}
