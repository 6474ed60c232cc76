import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { alto, strictBundler } from "../support/bundlers.mjs";
import { eth, transfer, usdc } from "../support/chain.mjs";
import { artifact } from "../support/fleet.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";

const certificate = await newCertificate();
const owner = await newOwner(certificate.env);
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
const strict = await strictBundler(chain);

const API_KEY = "bundler-credential-7f3a9c";
const through = (proxy) => ["--route", "bundler", "--bundler-url", `${proxy.url}/${API_KEY}`];

for (const [name, started] of [
  ["strict", () => strict],
  ["alto", () => alto(chain)],
]) {
  test(`through the ${name} bundler, an agent with an empty key pays from an account with no deposit`, async () => {
    const proxy = await rpcProxy(await started(), certificate);
    const agent = await owner.hire(name, { fund: ["100 USDC", "0.05 ETH"], flags: through(proxy) });
    const before = await owner.status(name);
    assert.equal(before.route, "bundler");
    assert.equal(await chain.balanceOf(before.signer), 0n);
    assert.equal(await chain.depositOf(agent.account), 0n);
    assert.equal((await agent.check()).status, "pass");

    async function lands(...calls) {
      const user_op_hash = await agent.does(...calls);
      const receipt = await until("the operation's receipt", async () => {
        const receipt = await agent.mcp("aegis_get_userop_receipt", { user_op_hash });
        return receipt.status === "included" && receipt;
      });
      assert.equal(receipt.raw.success, true);
      assert.equal((await chain.receiptOf(receipt.tx_hash)).status, "success");
      return BigInt(receipt.raw.actualGasCost);
    }

    const fees = (await lands(pay("10"))) + (await lands(pay("1"), pay("2")));
    await agent.isDenied(pay("10.000001"));
    assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("87"));
    assert.equal(await chain.nonceOf(before.signer), 0);

    // The budget is charged the most that each operation could have cost.
    const { gas } = await owner.status(name);
    const charged = BigInt(before.gas.budgetLeft.units) - BigInt(gas.budgetLeft.units);
    assert.ok(fees > 0n && charged >= fees, `${charged} was charged for fees of ${fees}`);
    assert.equal((await chain.balanceOf(agent.account)) + BigInt(gas.deposit.units), eth("0.05") - fees);

    await owner.ok(["revoke", name]);
    await agent.isDenied(pay("1"));
    await owner.ok(["withdraw", name]);
    assert.deepEqual([await chain.balanceOf(agent.account), await chain.depositOf(agent.account)], [0n, 0n]);
  });
}

test("an operation that could cost more than the gas budget isn't taken", async () => {
  const policy = payerPolicy({ constraints: { gasBudget: "0.000000001 ETH" } });
  const flags = through(await rpcProxy(strict, certificate));
  const agent = await owner.hire("thrifty", { policy, fund: ["100 USDC", "0.05 ETH"], flags });
  assert.equal((await owner.status("thrifty")).gas.budgetLeft.text, "0.000000001 ETH");

  assert.notEqual((await agent.attempt([pay("1")])).status, "submitted");
  assert.equal(await chain.balanceOf(agent.account), eth("0.05"));
  assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("100"));
});

test("after Stop all, no operation gets as far as costing a fee", async () => {
  const proxy = await rpcProxy(strict, certificate);
  const agent = await owner.hire("stopped", { fund: ["100 USDC", "0.05 ETH"], flags: through(proxy) });
  const guardian = (await owner.ok(["guardian", "status"])).guardians[0].address;
  const nonce = await chain.nonceOf(guardian);
  await owner.ok(["freeze", "--all"]);
  assert.equal(await chain.nonceOf(guardian), nonce + 2);
  const status = await chain.readContract({ address: agent.account, abi: artifact("AgentAccount").abi, functionName: "status" });
  assert.deepEqual([status.frozen, status.stopUncopied], [true, false]);
});

test("setup refuses, with nothing signed,", async (t) => {
  const nonce = await chain.nonceOf(practice.owner);
  async function refusal(flags, env) {
    const error = await owner.refused(owner.setupArgs("refused", { fund: ["0.05 ETH"], flags }), env);
    assert.equal(await chain.nonceOf(practice.owner), nonce);
    assert.equal(existsSync(owner.home.path("refused.zip")), false);
    return error.message;
  }

  await t.test("a bundler on another chain", async () => {
    const proxy = await rpcProxy(strict, certificate);
    proxy.on.eth_chainId = () => ({ result: "0x2105" });
    assert.match(await refusal(through(proxy)), /8453.*11155111/);
  });

  await t.test("a bundler for another EntryPoint", async () => {
    const proxy = await rpcProxy(strict, certificate);
    proxy.on.eth_supportedEntryPoints = () => ({ result: ["0x0000000071727De22E5E9d8BAf0edAc6f37da032"] });
    assert.match(await refusal(through(proxy)), /EntryPoint v0\.6/);
  });

  await t.test("a bundler without TLS", async () => {
    assert.match(await refusal(through(await rpcProxy(strict))), /https/i);
  });

  await t.test("a bundler whose certificate isn't trusted", async () => {
    assert.match(await refusal(through(await rpcProxy(strict, await newCertificate()))), /certificate/i);
  });

  await t.test("the bundler route with no bundler", async () => {
    assert.match(await refusal(["--route", "bundler"]), /bundler/);
  });
});

test("the bundler's credential is never printed", () => {
  assert.notEqual(owner.transcript.length, 0);
  assert.equal(
    owner.transcript.find((output) => output.includes(API_KEY)),
    undefined,
  );
});
