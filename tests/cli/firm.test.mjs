// examples/firm.json against the released SDK: 2,500 USDC a month, at most 200 of it to the printer, and $400 a day.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { OVER_A_LIMIT } from "../support/agent.mjs";
import { strictBundler } from "../support/bundlers.mjs";
import { transfer, usdc } from "../support/chain.mjs";
import { filesUnder } from "../support/home.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { root } from "../support/paths.mjs";
import { until } from "../support/process.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";

const PRINTER = "0x2222222222222222222222222222222222222222";
const policy = JSON.parse(readFileSync(join(root, "examples/firm.json"), "utf8"));

const certificate = await newCertificate();
const owner = await newOwner(certificate.env);
const { chain, tokens } = await owner.practiceUp();
const pay = (amount, to = PAYEE) => transfer(tokens.USDC, to, usdc(amount));

async function jumpToNextMonth() {
  const now = new Date(Number((await chain.getBlock()).timestamp) * 1000);
  await chain.request({ method: "evm_setTime", params: [Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1) / 1000] });
  await chain.mine({ blocks: 1 });
}

test("each of a firm's caps holds to the base unit, and its payee's name stays with the owner", async () => {
  await jumpToNextMonth();
  const agent = await owner.hire("firm", { policy, fund: ["3000 USDC"] });
  await owner.gatewayUp();
  assert.equal((await agent.check()).status, "pass");

  async function holds(amount, to, limit) {
    const over = pay(`${amount}.000001`, to);
    assert.equal(await agent.isDenied(over), OVER_A_LIMIT);
    assert.match((await owner.explain("firm", agent.requestFile(over))).message, limit);
    await agent.does(pay(amount, to));
  }

  await holds("200", PRINTER, /200 USDC is left of the limit of 200 USDC a month to The printer/);
  await holds("200", PAYEE, /\$200 is left of the limit of \$400 a day across all assets/);
  const status = await owner.status("firm");
  assert.deepEqual(status.budgets.map(({ left }) => left.text), ["2,100 USDC", "$0", "0 USDC"]);
  assert.match((await owner.raw(["status", "firm"])).stdout, /Of \$400 a day across all assets: \$400 spent, \$0 left .* binds/);

  for (let day = 0; day < 5; day++) {
    await chain.jumpToHour(0);
    await chain.sendAsAgent(status, pay("400"));
  }
  await chain.jumpToHour(0);
  const { firstBindingCause: cause } = await agent.sdk("explain_action", agent.request(pay("0.000001", PRINTER)));
  assert.deepEqual([cause.code, cause.limit.units], ["OVER_BUDGET", "0"]);
  const { body } = await agent.mcp("aegis_get_holdings", { agent_id: agent.settings.AEGIS_AGENT_UUID });
  assert.deepEqual(body.budgets.map(({ left }) => left.text), ["100 USDC", "$400", "0 USDC"]);
  const handoff = filesUnder(join(dirname(agent.requestFile()), "handoff")).map((file) => readFileSync(file, "utf8"));
  assert.ok(handoff.some((text) => text.includes(`200 USDC a month to ${PRINTER}`)));
  assert.doesNotMatch(JSON.stringify([cause, body, handoff, await agent.doctor()]), /printer/i);

  await holds("100", PAYEE, /100 USDC is left of the limit of 2,500 USDC a month/);
  assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("500"));
  await jumpToNextMonth();
  await chain.sendAsAgent(status, pay("200", PRINTER));
});

test("through a bundler, a budget lets its last unit through and denies the next", async () => {
  const proxy = await rpcProxy(await strictBundler(chain), certificate);
  const flags = ["--route", "bundler", "--bundler-url", proxy.url];
  const dailyGas = { ...policy, constraints: { ...policy.constraints, gasBudget: "0.01 ETH a day" } };
  const agent = await owner.hire("bundled", { policy: dailyGas, fund: ["300 USDC", "0.05 ETH"], flags });
  await agent.does(pay("200", PRINTER));
  await until("the payment", async () => (await chain.balanceOf(agent.account, tokens.USDC)) === usdc("100"));
  await owner.ok(["renew", "bundled"]);
  await agent.isDenied(pay("0.000001", PRINTER));
  assert.match((await owner.status("bundled")).summary, /0\.01 ETH a day on network fees/);
});
