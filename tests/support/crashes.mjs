// Every kind of order, ready to be killed at any moment, and what must hold afterwards.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";

import { strFromU8, unzipSync } from "fflate";
import { privateKeyToAddress } from "viem/accounts";

import { eth, newAddress, transfer, usdc } from "./chain.mjs";
import { hubAbi, statusOf, stopsOf } from "./fleet.mjs";
import { newOwner, PAYEE, payerPolicy } from "./owner.mjs";

const READABLE = ["--signing", "readable"];
const AS_OWNER = ["--network", "practice", "--wallet", "practice"];

/**
 * Returns the orders by name. Each prepares one more run: its `args`, a `measure` of the chain that the order
 * moves by exactly `once`, and the `zip` that it saves for the agent `name`, if any.
 */
function ordersFor(owner, { chain, tokens, owner: holder }, { account, permissionId, hub }) {
  let runs = 0;
  const newZip = () => owner.home.path(`${++runs}.zip`);
  // The high bits of a version count the changes.
  const version = async (address = account) => BigInt((await statusOf(chain, address)).version) >> 24n;
  const events = async () => BigInt((await chain.getLogs({ address: account, fromBlock: 0n })).length);
  const guardians = async () => BigInt((await chain.read(stopsOf(hub), "guardiansOf(address) returns (address[])", [holder])).length);
  const askFirst = owner.file(payerPolicy({ limit: { askFrom: "1 USDC" } }));

  const setup = (flags) => async () => {
    const [zip, name] = [newZip(), `agent-${runs}`];
    const args = owner.setupArgs(name, { out: zip, fund: ["1 USDC", "0.1 ETH"], flags });
    const accounts = () => chain.readContract({ address: hub, abi: hubAbi, functionName: "accountsOf", args: [holder, 0n, 0n] });
    const measure = async () => [(await accounts())[1], await chain.balanceOf(holder, tokens.USDC)];
    return { args, zip, name, measure, once: [1n, -usdc("1")], holds: eth("0.1") };
  };
  const fund = (flags) => async () => ({
    args: ["fund", "kept", "2 USDC", "0.1 ETH", "--deposit", "0.01 ETH", ...flags],
    measure: () => Promise.all([chain.balanceOf(account, tokens.USDC), chain.balanceOf(account), chain.depositOf(account)]),
    once: [usdc("2"), eth("0.1"), eth("0.01")],
  });
  const changesOnce = (args) => ({ args: [...args, ...READABLE], measure: async () => [await version()], once: [1n] });

  return {
    "setup, direct": setup([]),
    "setup, readable": setup(READABLE),
    "fund, direct": fund([]),
    "fund, readable": fund(READABLE),
    limits: async () => changesOnce(["limits", "kept", "--policy", askFirst]),
    async rotate() {
      const zip = newZip();
      return { ...changesOnce(["rotate", "kept", "--out", zip, "--stay-frozen"]), zip, name: "kept" };
    },
    async export() {
      const zip = newZip();
      return { args: ["export", "kept", "--out", zip], zip, name: "kept", measure: async () => [BigInt(existsSync(zip))], once: [1n] };
    },
    async unfreeze() {
      await owner.ok(["freeze", "kept"]);
      return changesOnce(["unfreeze", "kept"]);
    },
    async approve() {
      if ((await statusOf(chain, account)).frozen) await owner.ok(["unfreeze", "kept"]);
      const calls = [{ ...transfer(tokens.USDC, PAYEE, usdc("1") + BigInt(++runs)), value: "0" }];
      const request = { schemaVersion: "aegis.action-request.v1", chainId: 11155111, account, permissionId, calls };
      const { id } = await owner.ok(["holds", "add", owner.file(request)]);
      return { args: ["holds", "approve", id, ...READABLE], measure: async () => [await events()], once: [1n] };
    },
    async withdraw() {
      await chain.setBalance({ address: account, value: eth("1") });
      return { args: ["withdraw", "kept", ...READABLE], measure: async () => [await chain.balanceOf(account)], once: [-eth("1")] };
    },
    async revoke() {
      const name = `agent-${++runs}`;
      const { agent } = await owner.ok(owner.setupArgs(name, { fund: ["0.1 ETH"] }));
      const measure = () => Promise.all([version(agent.account), chain.balanceOf(agent.account)]);
      return { args: ["revoke", name, "--withdraw"], measure, once: [1n, -eth("0.1")] };
    },
    async "guardian fund"() {
      const guardian = await owner.guardian();
      const measure = async () => [await chain.balanceOf(guardian)];
      return { args: ["guardian", "fund", "0.1 ETH", ...AS_OWNER], measure, once: [eth("0.1")] };
    },
    async "guardian return"() {
      const guardian = await owner.guardian();
      await chain.setBalance({ address: guardian, value: eth("1") });
      const measure = async () => [BigInt(await chain.nonceOf(guardian))];
      const tidy = () => chain.setBalance({ address: guardian, value: eth("1") });
      return { args: ["guardian", "return", ...AS_OWNER], measure, once: [1n], tidy };
    },
    async "guardian add"() {
      const phone = newAddress();
      const tidy = async (done) => done && owner.ok(["guardian", "remove", phone, ...AS_OWNER]);
      return { args: ["guardian", "add", phone, ...AS_OWNER, ...READABLE], measure: async () => [await guardians()], once: [1n], tidy };
    },
  };
}

export async function crashBench() {
  const owner = await newOwner();
  const practice = await owner.practiceUp();
  const { chain } = practice;
  const policy = payerPolicy({ limit: { askFrom: "1 USDC" } });
  const { agent } = await owner.ok(owner.setupArgs("kept", { policy }));
  const hub = await chain.read(agent.account, "hub() returns (address)");
  const orders = ordersFor(owner, practice, { ...agent, hub });

  /** Asserts that `status` shows every agent as the chain has it, and returns what it printed. */
  async function trueStatus(name = "kept") {
    const status = await owner.ok(["status"]);
    for (const { account, state } of status.agents.filter((it) => it.name === name)) {
      const onChain = (await chain.getCode({ address: account })) && (await statusOf(chain, account));
      assert.equal(state, !onChain ? "pending" : onChain.revoked ? "revoked" : onChain.frozen ? "frozen" : "active");
    }
    return status;
  }

  /** Runs one order until `killWhen(command)` resolves, resumes it, and returns `{finishedFirst, done}`. */
  async function crash(order, killWhen) {
    const { args, measure, once, zip, name, holds, tidy } = await orders[order]();
    const before = await measure();
    const command = owner.start(args);
    const finishedFirst = await Promise.race([killWhen(command).then(() => false), command.ended.then(() => true)]);
    const { signal, status, stdout } = await command.stop("SIGKILL");
    assert.ok(signal || status === 0, stdout);

    if (zip && existsSync(zip)) await owner.ok(["verify", zip]);
    const { openOrders } = await trueStatus(name);
    if (openOrders.length > 0) await owner.ok(["resume"]);

    const moved = (await measure()).map((value, index) => value - before[index]);
    const done = openOrders.length > 0 || moved.some((value) => value !== 0n);
    if (done) assert.deepEqual({ order, moved }, { order, moved: once });
    const after = await trueStatus(name);
    assert.deepEqual(after.openOrders, []);
    if (done && zip) {
      const { account } = after.agents.find((it) => it.name === name);
      const files = unzipSync(readFileSync(zip), { filter: (file) => file.name.includes("secrets/") });
      const [, key] = /PRIVATE_KEY=\W*(0x\w{64})/.exec(Object.values(files).map((file) => strFromU8(file)).join());
      assert.equal(privateKeyToAddress(key), (await statusOf(chain, account)).signer);
      if (holds) assert.equal(await chain.balanceOf(account), holds);
    }
    await tidy?.(done);
    return { finishedFirst, done };
  }

  return { orders: Object.keys(orders), crash };
}
