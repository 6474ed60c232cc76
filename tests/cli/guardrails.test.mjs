// Each limit as the agent's released tools meet it, and as `explain` puts it to the owner.
import assert from "node:assert/strict";
import { test } from "node:test";

import { NOT_PERMITTED, OVER_A_LIMIT } from "../support/agent.mjs";
import { call, DAY, HOUR, newAddress, sendEth, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const pay = (amount, to = PAYEE) => transfer(tokens.USDC, to, usdc(amount));
const seconds = (time) => Date.parse(time) / 1000;

async function hire(name, policy) {
  const agent = await owner.hire(name, { policy: payerPolicy(policy), flags: ["--agent-gas", "0.1 ETH"] });
  const explain = (...calls) => owner.explain(name, agent.requestFile(...calls));
  return { ...agent, explain };
}

test("explain names the rule, with what was attempted and what is allowed", async (t) => {
  const morning = await chain.jumpToHour(6);
  const agent = await hire("explained", { limit: { maxDaily: "15 USDC" } });

  await t.test("a payment that would pass isn't made", async () => {
    assert.equal((await agent.explain(pay("10"))).allowed, true);
    assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("100"));
  });

  await t.test("the cap on one transaction", async () => {
    const { allowed, attempted, limit, message } = await agent.explain(pay("6"), pay("4.000001"));
    assert.deepEqual([allowed, attempted.units, limit.units], [false, "10000001", "10000000"]);
    assert.match(message, /10\.000001 USDC/);
    assert.match(message, /\b10 USDC/);
  });

  await t.test("each cause has its own rule", async () => {
    const stranger = newAddress();
    const verdicts = [
      await agent.explain(pay("11")),
      await agent.explain(pay("1", stranger)),
      await agent.explain(sendEth(PAYEE, 1n)),
      await agent.explain(call(tokens.USDC, "approve(address,uint256)", [PAYEE, 1n])),
      await agent.explain(call(tokens.USDC, "increaseAllowance(address,uint256)", [PAYEE, 1n])),
    ];
    assert.deepEqual(new Set(verdicts.map(({ allowed }) => allowed)), new Set([false]));
    assert.equal(new Set(verdicts.map(({ rule }) => rule)).size, verdicts.length, JSON.stringify(verdicts));
    assert.ok(verdicts[1].message.includes(stranger), verdicts[1].message);
  });

  await t.test("the daily cap, until it starts afresh at midnight UTC", async () => {
    await agent.does(pay("10"));
    assert.equal(await agent.isDenied(pay("5.000001")), OVER_A_LIMIT);
    const { allowed, attempted, limit, resetsAt } = await agent.explain(pay("5.000001"));
    assert.deepEqual([allowed, attempted.units, limit.units], [false, "5000001", "5000000"]);
    assert.equal(seconds(resetsAt), morning + 18 * HOUR);

    await chain.jumpToHour(0);
    await agent.does(pay("10"));
  });

  await t.test("a request for another account is refused", async () => {
    const request = { chainId: agent.chainId, account: newAddress(), permissionId: agent.permissionId };
    const file = owner.file({ ...request, calls: [{ target: PAYEE, value: "1", data: "0x" }] });
    assert.match((await owner.refused(["explain", "explained", "--request-file", file])).message, /account/);
  });
});

test("an amount that the owner wants to be asked about waits, and is approved for one use", async () => {
  await chain.jumpToHour(6);
  const agent = await hire("asks", { limit: { askFrom: "8 USDC", maxDaily: "100 USDC" } });
  const holds = async () => (await owner.ok(["holds", "list"])).holds;
  async function hold(amount) {
    await owner.ok(["holds", "add", agent.requestFile(pay(amount))]);
    const waiting = await holds();
    assert.deepEqual(
      waiting.map(({ agent, amount, to }) => [agent, amount.text, to]),
      [["asks", `${amount} USDC`, PAYEE]],
    );
    return waiting[0].id;
  }

  await agent.does(pay("7.999999"));
  assert.equal(await agent.isDenied(pay("8")), OVER_A_LIMIT);
  assert.equal((await agent.explain(pay("4"), pay("4"))).allowed, false);

  await owner.ok(["holds", "reject", await hold("8")]);
  assert.deepEqual(await holds(), []);
  assert.equal((await agent.explain(pay("8"))).allowed, false);

  assert.equal((await owner.ok(["holds", "approve", await hold("9")])).confirmations, 1);
  assert.deepEqual(await holds(), []);
  assert.equal((await agent.explain(pay("9.000001"))).allowed, false);
  await agent.does(pay("9"));
  assert.equal(await agent.isDenied(pay("9")), OVER_A_LIMIT);
  assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("83.000001"));

  // No approval could let this through.
  await owner.refused(["holds", "add", agent.requestFile(pay("11"))]);
  assert.deepEqual(await holds(), []);
});

test("outside its active hours an agent moves nothing, though its handoff still checks out", async () => {
  const evening = await chain.jumpToHour(18);
  const agent = await hire("nine-to-five", { constraints: { activeHours: { from: "08:00", until: "18:00" } } });
  assert.equal(await agent.isDenied(pay("1")), NOT_PERMITTED);
  assert.equal(seconds((await agent.explain(pay("1"))).resetsAt), evening + 14 * HOUR);
  assert.equal((await agent.check()).status, "pass");

  await chain.jumpToHour(8);
  await agent.does(pay("1"));
});

test("the lifetime cap outlasts the day", async () => {
  await chain.jumpToHour(6);
  const agent = await hire("finite", { limit: { maxTotal: "12 USDC" } });
  await agent.does(pay("10"));
  await chain.jumpToHour(6);

  assert.equal(await agent.isDenied(pay("2.000001")), OVER_A_LIMIT);
  const { limit, resetsAt } = await agent.explain(pay("2.000001"));
  assert.deepEqual([limit.text, resetsAt], ["2 USDC", null]);
  await agent.does(pay("2"));
  assert.equal((await owner.status("finite")).assets[0].quota.leftInTotal.units, "0");
});

test("the count limit stops small payments, and expiry stops all", async () => {
  const morning = await chain.jumpToHour(6);
  const validUntil = new Date((morning + DAY - HOUR) * 1000).toISOString();
  const agent = await hire("brief", { limit: { maxTxCount: 1 }, duration: { validUntil } });
  await agent.does(pay("0.01"));
  assert.equal(await agent.isDenied(pay("0.01")), OVER_A_LIMIT);

  await chain.jumpToHour(6);
  assert.equal(await agent.isDenied(pay("0.01")), NOT_PERMITTED);
  assert.equal((await owner.status("brief")).state, "expired");
});
