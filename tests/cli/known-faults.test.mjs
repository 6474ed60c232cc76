// What the app says and does about the faults of version 1 of the contracts.
import assert from "node:assert/strict";
import { test } from "node:test";

import { buyWeth, call, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy, traderPolicy, VERSION_1 } from "../support/owner.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
owner.makeAgentsOn(VERSION_1);
/** The review of an order that is then declined. */
const review = async (args) => (await owner.raw(args)).stderr;

test("a trader's worst case is its whole cap once another agent may pay it", async () => {
  const args = owner.setupArgs("trader", { policy: traderPolicy() });
  await owner.ok(owner.setupArgs("payer"));
  assert.match(await review(args), /Bad trades: Each trade can lose[^]*Money due to it/);
  await owner.ok(owner.setupArgs("open", { policy: payerPolicy({ constraints: { allowedRecipients: "anyone" } }) }));
  assert.match(await review(args), /Bad trades: A thief who also has the key of open.*up to 200 USDC and 0.08 WETH in one UTC day/);
});

test("approving a swap warns if the agent could pay the router instead", async () => {
  const policy = traderPolicy({ askFrom: "20 USDC" });
  const both = { ...policy, actions: ["swap", "transfer"], constraints: { ...policy.constraints, allowedRecipients: "anyone" } };
  const agent = await owner.hire("both", { policy: both });
  const swap = buyWeth(tokens, await owner.venue("uniswap-v3"), agent.account, usdc("25"));
  await owner.ok(["holds", "add", agent.requestFile(...swap)]);
  const [{ id }] = (await owner.ok(["holds", "list"])).holds;
  assert.match(await review(["holds", "approve", id]), /could spend this approval on a plain transfer/);
  await owner.ok(["limits", "both", "--policy", owner.file({ ...both, constraints: { ...both.constraints, allowedRecipients: [PAYEE] } })]);
  const later = await review(["holds", "approve", id]);
  assert.match(later, /Approve one action/);
  assert.doesNotMatch(later, /plain transfer there/);
});

test("a frozen agent's change of recipients is a step of its own, after the others'", async () => {
  await owner.ok(["freeze", "payer"]);
  const stranger = "0x2222222222222222222222222222222222222222";
  const shown = await review(["lists", "set", "suppliers", stranger, "--agent", "payer", "--agent", "open", "--agent", "both"]);
  assert.deepEqual([...shown.matchAll(/Lets (.*) pay only/g)].map(([, names]) => names), ["open and both", "payer"]);
});

test("a revocation warns of a token that refuses the owner's wallet", async () => {
  assert.doesNotMatch(await review(["revoke", "payer"]), /refuses to go/);
  const blacklister = await chain.read(tokens.USDC, "blacklister() returns (address)");
  await chain.sendAsStranger(call(tokens.USDC, "blacklist(address)", [practice.owner]), blacklister);
  assert.match(await review(["revoke", "payer"]), /Warning: USDC refuses to go to your wallet/);
  assert.equal((await owner.status("payer")).state, "frozen");
});
