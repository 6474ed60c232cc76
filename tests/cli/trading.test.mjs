import assert from "node:assert/strict";
import { test } from "node:test";

import { maxUint256 } from "viem";

import { NOT_PERMITTED, OVER_A_LIMIT } from "../support/agent.mjs";
import { call, eth, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain } = practice;
const { USDC, WETH } = practice.tokens;
const router = await owner.venue("uniswap-v3");
const positions = await owner.venue("uniswap-v3-positions");
const FEE = 500;

function traderPolicy(actions, protocols) {
  const assetLimits = [
    { asset: "USDC", maxPerTx: "500 USDC", maxDaily: "2000 USDC" },
    { asset: "WETH", maxPerTx: "0.5 WETH", maxDaily: "1 WETH" },
    { asset: "native", maxPerTx: "0.5 ETH", maxDaily: "1 ETH" },
  ];
  return { actions, assets: { tokens: ["USDC", "WETH", "native"], protocols }, constraints: { assetLimits } };
}

const approve = (token, spender, amount) => call(token, "approve(address,uint256)", [spender, amount]);

/** Asks for no minimum, as a careless agent would. */
function swap(recipient, tokenIn, tokenOut, amount) {
  const signature = "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))";
  return [
    approve(tokenIn, router, amount),
    call(router, signature, [[tokenIn, tokenOut, FEE, recipient, amount, 0n, 0n]]),
  ];
}

test("a liquidity provider's position goes back to the owner with everything else", async () => {
  const policy = traderPolicy(["liquidity"], ["uniswap-v3-positions"]);
  const agent = await owner.hire("provider", { policy, fund: ["250 USDC", "0.1 WETH"] });
  const sides = [
    [USDC, usdc("250")],
    [WETH, eth("0.1")],
  ].sort(([a], [b]) => (BigInt(a) < BigInt(b) ? -1 : 1));
  const [[token0, amount0], [token1, amount1]] = sides;
  const mint = call(
    positions,
    "mint((address,address,uint24,int24,int24,uint256,uint256,uint256,uint256,address,uint256))",
    [[token0, token1, FEE, -887270, 887270, amount0, amount1, 0n, 0n, agent.account, maxUint256]],
  );
  await agent.does(approve(token0, positions, amount0), approve(token1, positions, amount1), mint);
  assert.equal(await chain.balanceOf(agent.account, positions), 1n);

  await owner.ok(["withdraw", "provider"]);
  assert.equal(await chain.balanceOf(agent.account, positions), 0n);
  assert.equal(await chain.balanceOf(practice.owner, positions), 1n);
});

test("a Trader", async (t) => {
  const policy = traderPolicy(["swap", "wrap"], ["uniswap-v3", "weth"]);
  const agent = await owner.hire("trader", { policy, fund: ["1000 USDC", "1 ETH"], flags: ["--agent-gas", "0.1 ETH"] });
  const { account } = agent;
  const explain = (...calls) => owner.explain("trader", agent.requestFile(...calls));

  await t.test("is told what a day of bad trades could cost", async () => {
    const { stderr, stdout } = await owner.raw(["policy", "check", owner.file(policy), "--network", "practice"]);
    assert.match(stdout + stderr, /3%/);
  });

  await t.test("swaps on the practice pool, and leaves no allowance", async () => {
    await agent.does(...swap(account, USDC, WETH, usdc("250")));
    const bought = await chain.balanceOf(account, WETH);
    assert.ok(bought > eth("0.0999") && bought < eth("0.1"), `bought ${bought}`);
    assert.equal(await chain.balanceOf(account, USDC), usdc("750"));
    assert.equal(await chain.read(USDC, "allowance(address,address) returns (uint256)", [account, router]), 0n);
  });

  await t.test("wraps ETH", async () => {
    const before = await chain.balanceOf(account, WETH);
    await agent.does(call(WETH, "deposit()", [], eth("0.2")));
    assert.equal(await chain.balanceOf(account, WETH), before + eth("0.2"));
  });

  await t.test("can't pay anyone, even by way of a swap or an approval", async () => {
    assert.equal(await agent.isDenied(transfer(USDC, PAYEE, 1n)), NOT_PERMITTED);
    assert.equal(await agent.isDenied(...swap(PAYEE, USDC, WETH, usdc("1"))), NOT_PERMITTED);
    assert.equal(await agent.isDenied(approve(USDC, router, usdc("1"))), NOT_PERMITTED);
  });

  await t.test("can't trade more than its cap", async () => {
    assert.equal((await explain(...swap(account, USDC, WETH, usdc("500")))).allowed, true);
    assert.equal(await agent.isDenied(...swap(account, USDC, WETH, usdc("500.000001"))), OVER_A_LIMIT);
  });

  await t.test("can't trade below the feeds' price", async () => {
    // Someone sells enough ETH to make it about 10% cheaper in the pool.
    const [, dump] = swap(PAYEE, WETH, USDC, eth("5000"));
    assert.equal((await chain.sendAsStranger({ ...dump, value: eth("5000") })).status, "success");

    const selling = swap(account, WETH, USDC, eth("0.1"));
    assert.equal(await agent.isDenied(...selling), OVER_A_LIMIT);
    assert.match((await explain(...selling)).message, /price/i);
    assert.equal((await explain(...swap(account, USDC, WETH, usdc("100")))).allowed, true);
  });
});

test("a Payer can't trade", async () => {
  const agent = await owner.hire("payer");
  assert.equal(await agent.isDenied(...swap(agent.account, USDC, WETH, usdc("1"))), NOT_PERMITTED);
});
