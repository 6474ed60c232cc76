// The command is killed at a chosen request to its RPC. Afterwards every step has happened exactly once.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { afterEach, test } from "node:test";

import { keccak256 } from "viem";

import { installAgent } from "../support/agent.mjs";
import { transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { cliProgram } from "../support/paths.mjs";
import { run } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const owner = await newOwner();
const practice = await owner.practiceUp();
const { chain, tokens } = practice;
const proxy = await rpcProxy(practice.rpcUrl);
await owner.ok(["network", "set", "practice", "--rpc-url", proxy.url]);
const nonce = () => chain.nonceOf(practice.owner);

afterEach(async () => {
  proxy.on = {};
  await chain.setAutomine(true);
});

/** Kills the command as it sends its `nth` transaction, which gets through or not. Returns that one's hash. */
async function killWhileSending(args, { nth, delivered }) {
  const command = owner.start(args);
  const hashes = [];
  proxy.on.eth_sendRawTransaction = async ({ params: [raw] }, forward) => {
    if (hashes.push(keccak256(raw)) < nth) return forward();
    if (delivered) await forward();
    await command.stop("SIGKILL");
    return {};
  };
  const { signal, stdout } = await command.ended;
  assert.equal(signal, "SIGKILL", stdout);
  proxy.on = {};
  return hashes.at(-1);
}

async function assertWorking(name) {
  const agent = await installAgent(owner.home.path(`${name}.zip`));
  assert.equal((await owner.status(name)).account, agent.account);
  assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("100"));
  await agent.does(transfer(tokens.USDC, PAYEE, usdc("1")));
}

test("resume sends the very transaction that was signed but never left", async () => {
  const before = await nonce();
  const hash = await killWhileSending(owner.setupArgs("unsent"), { nth: 1, delivered: false });
  assert.equal(await nonce(), before);
  assert.equal((await owner.status("unsent")).state, "pending");
  assert.equal(existsSync(owner.home.path("unsent.zip")), false);

  assert.equal((await owner.ok(["resume"])).confirmations, 3);
  assert.equal((await chain.getTransactionReceipt({ hash })).status, "success");
  assert.equal(await nonce(), before + 3);
  await assertWorking("unsent");
});

test("the same setup again finishes one that was killed once its funding had left", async () => {
  const before = await nonce();
  const setup = owner.setupArgs("unheard");
  await killWhileSending(setup, { nth: 2, delivered: true });

  assert.equal((await owner.ok(setup)).confirmations, 1);
  assert.equal(await nonce(), before + 2);
  await assertWorking("unheard");
});

test("funding that was killed while it waited for a block is paid once", async () => {
  await owner.ok(owner.setupArgs("funded"));
  const { account } = await owner.status("funded");
  await chain.setAutomine(false);
  await killWhileSending(["fund", "funded", "--fund", "5 USDC"], { nth: 1, delivered: true });
  await chain.mine({ blocks: 1 });
  await chain.setAutomine(true);

  assert.equal((await owner.ok(["resume"])).confirmations, 0);
  assert.equal((await owner.ok(["resume"])).confirmations, 0, "with nothing left to do");
  assert.equal(await chain.balanceOf(account, tokens.USDC), usdc("105"));
});

test("a revocation that isn't mined yet exits with 3, and shows as revoked only once it is", async () => {
  await owner.ok(owner.setupArgs("slow"));
  await chain.setAutomine(false);
  const { transactions } = await owner.exits(3, ["revoke", "slow", "--wait", "1"]);
  assert.equal(transactions.length, 1);
  assert.equal((await owner.status("slow")).state, "active");

  await chain.mine({ blocks: 1 });
  assert.equal((await owner.ok(["resume"])).confirmations, 0);
  assert.equal((await owner.status("slow")).state, "revoked");
});

test("of two commands at once, one that the other overtakes signs nothing and can be run again", async () => {
  const before = await nonce();
  const setups = ["left", "right"].map((name) => owner.setupArgs(name));
  const results = await Promise.all(setups.map((setup) => owner.start(setup).ended));
  assert.ok(results.some(({ status }) => status === 0));
  for (const [index, { status, stdout }] of results.entries()) {
    if (status === 0) continue;
    assert.match(JSON.parse(stdout).error.code, /^(stale_review|unfinished_order)$/);
    await owner.ok(setups[index]);
  }
  assert.equal(await nonce(), before + 4);
  for (const name of ["left", "right"]) assert.equal((await owner.status(name)).state, "active");
});

test("with no room on the disk an order signs nothing and blames no file, and a stop still works", async () => {
  const { agent } = await owner.ok(owner.setupArgs("cramped"));
  // No file may grow past zero bytes, so every write fails as it does on a full disk.
  const onFullDisk = (...args) =>
    run("sh", ["-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "sh", cliProgram, "--data-dir", owner.dataDir, "--yes", ...args], {
      env: owner.home.env,
    });
  const before = await nonce();

  const funding = await onFullDisk("fund", "cramped", "5 USDC");
  assert.equal(funding.status, 1);
  assert.match(funding.stderr, /Is the disk full/);
  assert.equal(await nonce(), before);
  assert.equal((await onFullDisk("freeze", "cramped")).status, 0);

  const { state, account } = await owner.status("cramped");
  assert.deepEqual([state, account], ["frozen", agent.account]);
  await owner.ok(["fund", "cramped", "5 USDC"]);
});
