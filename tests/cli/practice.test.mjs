import assert from "node:assert/strict";
import { createServer } from "node:net";
import { test } from "node:test";

import { isAddress } from "viem";

import { ENTRY_POINT, newAddress, PRACTICE_CHAIN_ID, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { freePort, listen, until } from "../support/process.mjs";

const answers = (chain) => chain.getChainId().then(Boolean, () => false);

test("the practice network", async (t) => {
  const owner = await newOwner();
  const port = await freePort();
  let practice = await owner.practiceUp(["--port", String(port)]);
  const { chain, tokens } = practice;
  const ready = practice.server.output.stdout;
  const agent = await owner.hire("pupil");
  const pay = () => agent.does(transfer(tokens.USDC, PAYEE, usdc("10")));
  const spentToday = async () => (await owner.status("pupil")).assets[0].quota.spentToday.text;
  await chain.jumpToHour(6);

  await t.test("prints one line when it is ready", () => {
    assert.equal(ready.trimEnd().split("\n").length, 1);
    assert.deepEqual(JSON.parse(ready), {
      rpcUrl: `http://127.0.0.1:${port}`,
      chainId: PRACTICE_CHAIN_ID,
      owner: practice.owner,
      entryPoint: ENTRY_POINT,
      tokens: { USDC: tokens.USDC, WETH: tokens.WETH },
    });
    assert.ok([practice.owner, tokens.USDC, tokens.WETH].every((address) => isAddress(address)));
  });

  await t.test("stops on Ctrl-C, and its agents then show as unknown", async () => {
    await pay();
    assert.equal((await practice.server.stop("SIGINT")).status, 0);
    assert.equal(await answers(chain), false);

    const { state, assets } = await owner.status("pupil");
    assert.deepEqual([state, assets], ["unknown", []]);
    assert.equal((await owner.refused(["revoke", "pupil"])).code, "practice_not_running");
  });

  await t.test("comes back on the same port with the same state, so the handoff still works", async () => {
    practice = await owner.practiceUp([]);
    assert.equal(practice.server.output.stdout, ready);
    assert.equal(await spentToday(), "10 USDC");
    await pay();
  });

  await t.test("ends with a command that is killed, and loses nothing", async () => {
    await pay();
    await practice.server.stop("SIGKILL");
    await until("anvil to stop", async () => !(await answers(chain)));

    practice = await owner.practiceUp([]);
    assert.equal(await spentToday(), "30 USDC");
    assert.equal(await chain.balanceOf(PAYEE, tokens.USDC), usdc("30"));
  });
});

test("a rough practice network answers as a public RPC does, until its next start", async () => {
  const owner = await newOwner();
  const { chain, tokens, rpcUrl, server, owner: wallet } = await owner.practiceUp(["--port", "0", "--rough"]);
  const block = await chain.getBlockNumber();
  await assert.rejects(chain.request({ method: "web3_sha3", params: ["0x"] }), /does not exist/);
  assert.equal(await chain.estimateGas({ account: wallet, to: newAddress(), value: 1n }), 204_600n);
  assert.equal(await chain.estimateMaxPriorityFeePerGas(), 1_000_000n);
  const fromPage = await fetch(rpcUrl, { method: "POST", body: '{"jsonrpc":"2.0","id":1,"method":"anvil_mine"}' });
  assert.equal(fromPage.status, 415);

  const reads = await Promise.allSettled(Array.from({ length: 25 }, () => chain.balanceOf(PAYEE, tokens.USDC)));
  assert.equal(reads.filter(({ status }) => status === "fulfilled").length, 20);
  await until("empty blocks", async () => (await chain.getBlockNumber()) > block + 1n);

  await server.stop();
  const smooth = await owner.practiceUp([]);
  assert.ok(await smooth.chain.request({ method: "web3_sha3", params: ["0x"] }));
  assert.equal((await smooth.chain.getBlock()).gasLimit, 30_000_000n);
});

test("a port that is taken is named", async () => {
  const port = String(await listen(createServer()));
  const { code, message } = await (await newOwner()).refused(["practice", "up", "--port", port]);
  assert.equal(code, "port_taken");
  assert.ok(message.includes(port), message);
});

test("without npm, the first start says what to install", async () => {
  const owner = await newOwner();
  const bare = { PATH: owner.home.dir, AEGIS_OWNER_PRACTICE_TOOLS: owner.home.path("tools") };
  const { code, message } = await owner.refused(["practice", "up", "--port", String(await freePort())], bare);
  assert.equal(code, "npm_missing");
  assert.match(message, /Install Node\.js/);
});
