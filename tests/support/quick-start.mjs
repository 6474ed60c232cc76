import assert from "node:assert/strict";

import { NOT_PERMITTED, OVER_A_LIMIT } from "./agent.mjs";
import { eth, transfer, usdc } from "./chain.mjs";
import { PAYEE } from "./owner.mjs";

/**
 * The product's main job, from a wallet to a working agent and back, as subtests of `t`.
 * `approvals` counts what the owner has approved so far, as the device itself saw it.
 */
export async function quickStart(t, { owner, practice: { chain, tokens }, wallet, approvals }) {
  const name = `${wallet}-payer`;
  const paid = () => chain.balanceOf(PAYEE, tokens.USDC);
  const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
  const paidBefore = await paid();

  async function confirming(count, order) {
    const before = await approvals?.();
    const outcome = await order();
    assert.equal((outcome.setup ?? outcome).confirmations, count);
    if (approvals) assert.equal((await approvals()) - before, count);
    return outcome;
  }

  // One for the account with all its ETH, one for the token, one for the handoff, and the first time one for the guardian.
  const refills = Number((await owner.ok(["guardian", "status", "--network", "practice"])).guardians[0].low);
  const agent = await confirming(3 + refills, () =>
    owner.hire(name, {
      wallet,
      fund: ["100 USDC", "0.5 ETH"],
      flags: ["--agent-gas", "0.01 ETH", "--deposit", "0.005 ETH"],
    }),
  );
  const { account } = agent;
  const ownerAddress = await chain.read(account, "owner() returns (address)");

  await t.test("one transaction creates the account and gives it and its key their ETH", async () => {
    assert.equal(agent.setup.transactions.length, 2 + refills);
    const first = await chain.getTransaction({ hash: agent.setup.transactions[0] });
    assert.equal(first.from, ownerAddress.toLowerCase());
    assert.equal(first.type, "eip1559");
    assert.equal(first.value, eth("0.515"));
    assert.ok(first.nonce >= 2 ** 32, "a practice transaction must never be valid on Sepolia");

    const status = await owner.status(name);
    assert.equal(status.state, "active");
    assert.equal(status.network, "practice");
    assert.equal(status.account, account);
    assert.equal(status.permissionId, agent.permissionId);
    assert.match(status.summary, /\b10 USDC/);
    assert.equal(await chain.balanceOf(account), eth("0.5"));
    assert.equal(await chain.balanceOf(status.signer), eth("0.01"));
    assert.equal(await chain.depositOf(account), eth("0.005"));
    assert.equal(await chain.balanceOf(account, tokens.USDC), usdc("100"));
  });

  await t.test("the handoff is the owner's, and passes the agent's check against the chain", async () => {
    assert.equal((await owner.ok(["verify", agent.zip])).signer, ownerAddress);
    const check = await agent.check();
    assert.equal(check.status, "pass", JSON.stringify(check));
    assert.equal(check.offline, false);
  });

  await t.test("10.000000 USDC is paid and 10.000001 is denied", async () => {
    await agent.does(pay("10.000000"));
    assert.equal(await agent.isDenied(pay("10.000001")), OVER_A_LIMIT);
    assert.equal((await paid()) - paidBefore, usdc("10"));
  });

  await t.test("after revocation the next payment is denied", async () => {
    await confirming(1, () => owner.ok(["revoke", name]));
    assert.equal((await owner.status(name)).state, "revoked");
    assert.equal(await agent.isDenied(pay("1")), NOT_PERMITTED);
    assert.equal((await paid()) - paidBefore, usdc("10"));
  });

  await t.test("the owner takes everything back, the deposit included", async () => {
    const ethBefore = await chain.balanceOf(ownerAddress);
    const usdcBefore = await chain.balanceOf(ownerAddress, tokens.USDC);
    const { transactions } = await confirming(1, () => owner.ok(["withdraw", name]));

    assert.equal(await chain.balanceOf(account), 0n);
    assert.equal(await chain.balanceOf(account, tokens.USDC), 0n);
    assert.equal(await chain.depositOf(account), 0n);
    assert.equal(await chain.balanceOf(ownerAddress, tokens.USDC), usdcBefore + usdc("90"));
    assert.equal(await chain.balanceOf(ownerAddress), ethBefore + eth("0.505") - (await chain.feesOf(transactions)));
  });
}
