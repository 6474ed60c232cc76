import assert from "node:assert/strict";
import { afterEach, test } from "node:test";

import { concat, toHex } from "viem";

import { ENTRY_POINT } from "../support/chain.mjs";
import { newOwner, payerPolicy } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const proxy = await rpcProxy(practice.rpcUrl);
await owner.ok(["network", "set", "practice", "--rpc-url", proxy.url]);
await owner.ok(owner.setupArgs("existing"));
const { account } = await owner.status("existing");
const nonce = await chain.nonceOf(practice.owner);

afterEach(async () => {
  proxy.on = {};
  assert.equal(await chain.nonceOf(practice.owner), nonce, "nothing was to be signed");
});

/** Runs `check` while the contract at `address` has other code. */
async function withCode(address, change, check) {
  const bytecode = await chain.getCode({ address });
  await chain.setCode({ address, bytecode: change(bytecode) });
  try {
    await check();
  } finally {
    await chain.setCode({ address, bytecode });
  }
}

/** The names of the checks that fail. */
async function failingChecks() {
  const { checks } = await owner.exits(1, ["network", "check", "practice"]);
  return checks.filter(({ ok }) => !ok).map(({ name }) => name);
}

test("network check covers the chain, our contracts, and each token, feed and venue", async () => {
  const { ok, firstUse, checks } = await owner.ok(["network", "check", "practice"]);
  assert.deepEqual({ ok, firstUse }, { ok: true, firstUse: false });
  const names = checks.map(({ name }) => name);
  for (const name of [
    "Hub",
    "AgentAccount",
    "Resolver",
    "EntryPoint",
    "USDC",
    "WETH",
    "ETH price feed",
    "Uniswap v3",
  ]) {
    assert.ok(names.includes(name), name);
  }
});

const contracts = {
  Hub: await chain.read(account, "hub() returns (address)"),
  AgentAccount: `0x${(await chain.getCode({ address: account })).slice(22, 62)}`,
  Resolver: await chain.read(account, "spendResolver() returns (address)"),
  EntryPoint: ENTRY_POINT,
};
for (const [name, address] of Object.entries(contracts)) {
  // One more byte changes nothing that it does, so only a check of the code can notice.
  test(`with one byte added to the ${name}, no money goes in`, () =>
    withCode(
      address,
      (code) => concat([code, "0x00"]),
      async () => {
        assert.deepEqual(await failingChecks(), [name]);
        assert.equal((await owner.refused(owner.setupArgs("new"))).code, "unexpected_code");
        assert.equal((await owner.refused(["fund", "existing", "--fund", "1 USDC"])).code, "unexpected_code");
      },
    ));
}

test("an account with other code gets no money", () =>
  withCode(
    account,
    (code) => concat([code, "0x00"]),
    async () => {
      assert.equal((await owner.refused(["fund", "existing", "--fund", "1 USDC"])).code, "unexpected_code");
    },
  ));

test("a token that isn't what the network lists gets no agent", async () => {
  const weth = await chain.getCode({ address: tokens.WETH });
  await withCode(
    tokens.USDC,
    () => weth,
    async () => {
      assert.deepEqual(await failingChecks(), ["USDC"]);
      assert.match((await owner.refused(owner.setupArgs("new"))).message, new RegExp(tokens.USDC));
    },
  );
});

test("a venue or a feed that doesn't answer gets no Trader", async () => {
  const { checks } = await owner.ok(["network", "check", "practice"]);
  const policy = payerPolicy({
    actions: ["swap"],
    assets: { tokens: ["USDC", "WETH"], protocols: ["uniswap-v3"] },
    constraints: { allowedRecipients: undefined },
  });
  for (const broken of ["Uniswap v3", "USDC price feed"]) {
    const { detail: address } = checks.find(({ name }) => name === broken);
    await withCode(
      address,
      () => "0x",
      async () => {
        assert.deepEqual(await failingChecks(), [broken]);
        assert.match((await owner.refused(owner.setupArgs("new", { policy }))).message, new RegExp(address));
      },
    );
  }
});

test("an RPC on the wrong chain is refused when it is set, and whenever it is used", async () => {
  proxy.on.eth_chainId = () => ({ result: toHex(84532) });
  const commands = [
    ["network", "set", "practice", "--rpc-url", proxy.url],
    ["network", "check", "practice"],
    owner.setupArgs("new"),
    ["revoke", "existing"],
  ];
  for (const command of commands) {
    const { code, message } = await owner.refused(command);
    assert.equal(code, "wrong_chain", message);
    assert.match(message, /84532.*11155111/);
  }
  assert.equal((await owner.status("existing")).state, "unknown");
});

test("setup refuses an agent's RPC that serves another chain", async () => {
  const agentsRpc = await rpcProxy(practice.rpcUrl);
  await owner.ok(["network", "set", "practice", "--agent-rpc-url", agentsRpc.url]);
  agentsRpc.on.eth_chainId = () => ({ result: toHex(8453) });
  assert.equal((await owner.refused(owner.setupArgs("new"))).code, "wrong_chain");
});
