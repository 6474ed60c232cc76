// `aegis-agent` never pays twice: not after a kill, beside itself, or on a network that misbehaves.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { formatEther, keccak256, parseGwei, toHex } from "viem";

import { DAY, eth, newAddress, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { ROUGH, roughProxy } from "../support/rough.mjs";
import { hireTool, RELAYED } from "../support/tool.mjs";

const KILLS = Number(process.env.AEGIS_TEST_KILLS ?? 12);
const ROUTES = { direct: [], gateway: RELAYED };

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
await owner.gatewayUp();
const guardian = await owner.guardian();
await chain.setBalance({ address: guardian, value: eth("1") });
const roomy = (gasBudget) => payerPolicy({ limit: { maxDaily: "1000 USDC" }, constraints: { gasBudget } });
const paidBy = async (tool) => Number((usdc("1000") - (await chain.balanceOf(tool.agent.account, tokens.USDC))) / usdc("1"));
const guardiansReserve = async () => BigInt((await owner.ok(["guardian", "status", "--network", "practice"])).guardians[0].reserve.units);
const pay = (key) => ["pay", PAYEE, "1 USDC", "--key", key];

/** An agent whose own RPC is `rpc`. */
async function hire(name, flags, rpc, gasBudget = flags.length > 0 ? "0.5 ETH" : undefined) {
  await owner.ok(["network", "set", "practice", "--agent-rpc-url", rpc?.url ?? chain.rpcUrl]);
  const gas = flags.length > 0 ? ["--deposit", "0.5 ETH"] : ["--agent-gas", "0.5 ETH"];
  return hireTool(owner, name, { policy: roomy(gasBudget), fund: ["1000 USDC"], flags: [...flags, ...gas] });
}

async function whileNothingIsMined(work) {
  await chain.setAutomine(false);
  try {
    await work();
  } finally {
    await chain.setAutomine(true);
    await chain.mine({ blocks: 1 });
  }
}

for (const [route, flags] of Object.entries(ROUTES)) {
  test(`killed at random moments on the ${route} route, each key pays once`, async (t) => {
    const proxy = await rpcProxy(chain.rpcUrl);
    const tool = await hire(`killed-${route}`, flags, proxy);
    let [seed, requests] = [1, 0];
    const below = (bound) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
    proxy.on.any = (_, forward) => forward(requests++);
    await tool.ok(...pay("whole"));
    const [inAll, repeated] = [requests, []];

    // A moment is so many of its requests, and then some milliseconds, so that a slow machine has the same ones.
    for (let kill = 1; kill <= KILLS; kill++) {
      const [after, delay] = [below(inAll), below(20)];
      requests = 0;
      // Few of its requests come after the payment has left, so every third kill waits for that.
      const isTime = ({ method }) => (kill % 3 === 0 ? method === "eth_getTransactionReceipt" : requests++ === after);
      const reached = new Promise((resolve) => (proxy.on.any = (request, forward) => forward(isTime(request) && resolve())));
      const doomed = tool.start(...pay(`kill ${kill}`));
      await Promise.race([reached, doomed.ended]);
      await sleep(delay);
      await doomed.stop("SIGKILL");
      repeated.push(Boolean((await tool.ok(...pay(`kill ${kill}`))).repeated));
      assert.equal(await paidBy(tool), 1 + kill, `kill ${kill}`);
    }
    t.diagnostic(`${repeated.filter(Boolean).length} of ${KILLS} kills came after the payment had left`);
    assert.equal(new Set(repeated).size, 2);
  });

  test(`on the ${route} route, processes that race pay once for each key`, async () => {
    const tool = await hire(`racer-${route}`, flags);
    const results = await Promise.all(["a", "a", "b", "a", "c", "b"].map((key) => tool.ok(...pay(key))));
    assert.equal(await paidBy(tool), 3);
    assert.equal(new Set(results.map(({ transaction }) => transaction)).size, 3);
  });

  test(`on the ${route} route, a payment that waits is pending, holds up the next, and is finished by a repeat`, async () => {
    const tool = await hire(`patient-${route}`, flags);
    await whileNothingIsMined(async () => {
      const waiting = tool.start("pay", PAYEE, "1 USDC");
      await waiting.until("it is sent", async () => (await chain.waiting()).length > 0 && (await tool.ok("history")).actions[0].transaction);
      await waiting.stop("SIGKILL");
      assert.equal((await tool.exits(3, "--wait", "2", "pay", PAYEE, "1 USDC")).status, "pending");
      assert.equal((await tool.refused("--wait", "2", ...pay("next"))).code, "in_flight");
      assert.equal((await chain.waiting()).length, 1);
    });
    assert.equal((await tool.ok("pay", PAYEE, "1 USDC")).repeated, true);
    assert.equal(await paidBy(tool), 1);
  });

  test(`on the ${route} route, payments in a row get through a public RPC at its worst`, async () => {
    const tool = await hire(`rough-${route}`, flags, await roughProxy(chain.rpcUrl, { ...ROUGH, dearGas: false, noLogs: true, throttle: { ...ROUGH.throttle, seconds: 3 } }));
    // An RPC that is a block behind would not show the money yet.
    await chain.mine({ blocks: 3 });
    const miner = setInterval(() => chain.mine({ blocks: 1 }), 200);
    try {
      for (const key of ["a", "b", "a", "c"]) await tool.ok("--wait", "200", ...pay(key));
    } finally {
      clearInterval(miner);
    }
    assert.equal(await paidBy(tool), 3);
  });
}

test("a broadcast whose reply is lost, or that a node refuses though it took it, is paid once", async () => {
  const proxy = await rpcProxy(chain.rpcUrl);
  const tool = await hire("unheard", [], proxy);
  proxy.on.eth_sendRawTransaction = (_, forward) => forward().then(() => Promise.reject(new Error("dropped")));
  await tool.ok(...pay("lost"));

  let kept;
  proxy.on.eth_sendRawTransaction = ({ params }) => ((kept = params[0]), { error: { code: -32000, message: "txpool is full" } });
  assert.equal((await tool.refused(...pay("refused"))).code, "rpc_refused");
  proxy.on = {};
  await chain.sendRawTransaction({ serializedTransaction: kept });
  assert.equal((await tool.ok(...pay("refused"))).repeated, true);
  assert.equal(await paidBy(tool), 2);
});

test("a key is paid again only once the chain shows that something else took its nonce", async () => {
  const proxy = await rpcProxy(chain.rpcUrl);
  const tool = await hire("displaced", [], proxy);
  proxy.on.eth_sendRawTransaction = () => ({ error: { code: -32000, message: "txpool is full" } });
  await tool.refused(...pay("first"));
  proxy.on = {};
  await chain.sendAsAgent(tool.agent, transfer(tokens.USDC, PAYEE, usdc("5")));
  assert.equal((await tool.ok(...pay("first"))).repeated, undefined);
  assert.equal(await paidBy(tool), 6);
});

test("an RPC that has lost a receipt never makes it pay again", async () => {
  const proxy = await rpcProxy(chain.rpcUrl);
  const tool = await hire("forgotten", [], proxy);
  proxy.on.eth_getTransactionReceipt = proxy.on.eth_getTransactionByHash = () => ({ result: null });
  const first = tool.start(...pay("once"));
  await first.until("it is paid", async () => (await paidBy(tool)) === 1);
  await first.stop("SIGKILL");
  assert.equal((await tool.exits(3, "--wait", "2", ...pay("once"))).status, "pending");
  proxy.on = {};
  assert.equal((await tool.ok(...pay("once"))).repeated, true);
  assert.equal(await paidBy(tool), 1);
});

test("a payment that fees have outgrown is sped up, and a freeze takes a waiting one's place", async () => {
  const tool = await hire("stuck", []);
  const leaveWaiting = async (key) => {
    const waiting = tool.start(...pay(key));
    await waiting.until("it is sent", async () => (await chain.waiting()).length > 0);
    await waiting.stop("SIGKILL");
    return (await chain.waiting())[0].hash;
  };
  async function replace(hash, ...args) {
    const running = tool.start(...args);
    await running.until("a dearer one is sent", async () => (await chain.waiting()).some((it) => it.hash !== hash));
    await chain.mine({ blocks: 1 });
    assert.equal((await running.ended).status, 0, running.output.stdout);
  }
  await whileNothingIsMined(async () => {
    const cheap = await leaveWaiting("slow");
    await chain.setNextBlockBaseFeePerGas({ baseFeePerGas: parseGwei("50") });
    await chain.mine({ blocks: 1 });
    await replace(cheap, ...pay("slow"));
    await replace(await leaveWaiting("never"), "freeze");
  });
  await chain.setNextBlockBaseFeePerGas({ baseFeePerGas: 7n });
  await chain.mine({ blocks: 1 });
  assert.equal((await tool.exits(1, ...pay("never"))).rule, "frozen");
  assert.equal(await paidBy(tool), 1);
});

test("twelve agents pay through the gateway at once", async () => {
  const tools = [];
  while (tools.length < 12) tools.push(await hire(`clerk-${tools.length}`, RELAYED));
  const before = await chain.balanceOf(guardian);
  await Promise.all(tools.map((tool) => tool.ok("--wait", "200", ...pay("together"))));
  assert.deepEqual(await Promise.all(tools.map(paidBy)), Array(12).fill(1));
  assert.ok((await chain.balanceOf(guardian)) >= before);
});

test("the guardian keeps its gas for a stop, and a stop takes a relay's place", async () => {
  const tool = await hire("overtaken", RELAYED);
  await chain.setBalance({ address: guardian, value: (await guardiansReserve()) / 2n });
  assert.equal((await tool.refused(...pay("poor"))).code, "guardian_low");
  await chain.setBalance({ address: guardian, value: eth("1") });

  await whileNothingIsMined(async () => {
    const paying = tool.start(...pay("late"));
    const relay = await until("the relay", async () => (await chain.waiting())[0]);
    const stop = owner.start(["freeze", "overtaken"]);
    await stop.until("the freeze is sent", async () => (await chain.waiting()).some(({ hash }) => hash !== relay.hash));
    await chain.mine({ blocks: 1 });
    assert.equal((await stop.ended).status, 0);
    await paying.stop();
  });
  assert.equal((await tool.exits(1, ...pay("late"))).rule, "frozen");
  assert.equal(await paidBy(tool), 0);
});

test("a gas budget bounds the fees, and the gateway renews a daily one", async () => {
  const gauge = await hire("gauge", RELAYED);
  await gauge.ok(...pay("first"));
  const forOne = formatEther(((eth("0.5") - BigInt((await owner.status("gauge")).gas.budgetLeft.units)) * 3n) / 2n);
  const [once, daily] = [await hire("once", RELAYED, undefined, `${forOne} ETH`), await hire("daily", RELAYED, undefined, `${forOne} ETH a day`)];
  for (const tool of [once, daily]) await tool.ok(...pay("first"));
  await chain.increaseTime({ seconds: DAY });
  await chain.mine({ blocks: 1 });
  assert.equal((await once.refused(...pay("second"))).code, "no_gas");
  await daily.ok(...pay("second"));
  assert.equal((await daily.refused(...pay("third"))).code, "no_gas");
  assert.deepEqual([await paidBy(once), await paidBy(daily)], [1, 2]);
});

test("an agent that asks to be frozen again and again costs the guardian one fee", async () => {
  const tool = await hire("nervous", RELAYED);
  const before = await chain.nonceOf(guardian);
  await Promise.all([tool.ok("freeze"), tool.ok("freeze"), tool.ok("freeze")]);
  await tool.ok("freeze");
  assert.deepEqual([(await owner.status("nervous")).state, await chain.nonceOf(guardian)], ["frozen", before + 1]);

  await owner.ok(["unfreeze", "nervous"]);
  await tool.ok("freeze");
  assert.equal((await owner.status("nervous")).state, "frozen");
});

test("a payment that a freeze cut off is paid once after the unfreezing", async () => {
  const tool = await hire("thawed", RELAYED);
  const balance = await chain.balanceOf(guardian);
  await chain.setBalance({ address: guardian, value: (await guardiansReserve()) / 2n });
  await tool.refused(...pay("cut off"));
  await chain.setBalance({ address: guardian, value: balance });
  await owner.ok(["freeze", "thawed"]);
  await owner.ok(["unfreeze", "thawed"]);
  await tool.ok(...pay("cut off"));
  assert.equal(await paidBy(tool), 1);
});

test("an agent whose operations twice got in ahead of the guardian is relayed no more, and others are", async () => {
  const [tool, other, stranger] = [await hire("hasty", RELAYED), await hire("bystander", RELAYED), newAddress()];
  await chain.setBalance({ address: stranger, value: eth("1") });
  await chain.impersonateAccount({ address: stranger });
  for (const key of ["a", "b"]) {
    await whileNothingIsMined(async () => {
      const paying = tool.start(...pay(key));
      const { to, input, gas } = await until("the relay", async () => (await chain.waiting())[0]);
      const dear = toHex(parseGwei("100"));
      await chain.request({ method: "eth_sendTransaction", params: [{ from: stranger, to, input, gas: toHex(BigInt(gas)), maxFeePerGas: dear, maxPriorityFeePerGas: dear }] });
      await chain.mine({ blocks: 1 });
      assert.equal((await paying.ended).status, 0, paying.output.stdout);
    });
  }
  assert.equal((await tool.refused(...pay("c"))).code, "relay_underpaid");
  await other.ok(...pay("a"));
  assert.equal(await paidBy(tool), 2);
});

test("a payment that was sent and that no node shows is never called unpaid", async () => {
  const proxy = await rpcProxy(chain.rpcUrl);
  const tool = await hire("astray", [], proxy);
  let kept;
  proxy.on.eth_sendRawTransaction = ({ params }) => ((kept = params[0]), { result: keccak256(kept) });
  const first = tool.start(...pay("once"));
  await first.until("it is sent", () => kept);
  await first.stop("SIGKILL");

  proxy.on.eth_sendRawTransaction = () => ({ error: { code: -32000, message: "txpool is full" } });
  assert.equal((await tool.exits(3, ...pay("once"))).status, "pending");
  proxy.on = {};
  await chain.sendRawTransaction({ serializedTransaction: kept });
  assert.equal((await tool.ok(...pay("once"))).repeated, true);
  assert.equal(await paidBy(tool), 1);
});

test("a relayed agent freezes itself with its own key when the guardian can't", async () => {
  const tool = await hire("stranded", RELAYED);
  await tool.ok(...pay("first"));
  await chain.setBalance({ address: tool.agent.signer, value: eth("1") });
  await chain.setBalance({ address: guardian, value: 0n });
  await tool.ok("freeze");
  assert.deepEqual([(await owner.status("stranded")).state, await chain.nonceOf(tool.agent.signer)], ["frozen", 1]);
});
