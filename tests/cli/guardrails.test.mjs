// What the agent's released tools make of each limit. The core's own tests have the limits themselves.
import assert from "node:assert/strict";
import { test } from "node:test";

import { NOT_PERMITTED, OVER_A_LIMIT } from "../support/agent.mjs";
import { DAY, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
await chain.jumpToHour(6);
const agent = await owner.hire("payer", { flags: ["--agent-gas", "0.1 ETH"] });
await agent.does(pay("10"));

const limitTo = (policy) => owner.ok(["limits", "payer", "--policy", owner.file(payerPolicy(policy))]);

/** The tools have one code for several rules, so the account is asked which it was. */
async function assertDenied(amount, code, rule) {
  assert.equal(await agent.isDenied(pay(amount)), code);
  assert.equal((await owner.explain("payer", agent.requestFile(pay(amount)))).rule, rule);
}

for (const [what, limit, amount, rule] of [
  ["the daily cap", { maxDaily: "15 USDC" }, "5.000001", "daily_cap"],
  ["the lifetime cap", { maxTotal: "12 USDC" }, "2.000001", "lifetime_cap"],
  ["the count limit", { maxTxCount: 1 }, "0.01", "count_cap"],
  ["the amount to ask about", { askFrom: "8 USDC" }, "8", "needs_approval"],
]) {
  test(`${what} is a limit`, async () => {
    await limitTo({ limit });
    await assertDenied(amount, OVER_A_LIMIT, rule);
  });
}

test("outside its active hours an agent isn't permitted, though its handoff still checks out", async () => {
  await limitTo({ constraints: { activeHours: { from: "08:00", until: "18:00" } } });
  await assertDenied("1", NOT_PERMITTED, "outside_hours");
  assert.equal((await agent.check()).status, "pass");
});

test("nor is it once it has expired", async () => {
  await chain.increaseTime({ seconds: 31 * DAY });
  await chain.mine({ blocks: 1 });
  await chain.jumpToHour(12);
  await assertDenied("1", NOT_PERMITTED, "expired");
});
