// History through RPCs that cap, lag, prune or refuse logs, on a chain that makes five blocks a second.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { bareChain, call, DAY, eth, HOUR, newAddress, sendEth, transfer, usdc } from "../support/chain.mjs";
import { createAccounts, deployContracts } from "../support/fleet.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { run } from "../support/process.mjs";
import { roughProxy } from "../support/rough.mjs";
import { stretchedChain } from "../support/stretched.mjs";

const owner = await newOwner();
const { chain, tokens, rpcUrl } = await owner.practiceUp();
const base = await stretchedChain(chain);
const [rpc, other] = [await roughProxy(base.url), await roughProxy(base.url)];
const use = (...rpcs) =>
  owner.ok(["network", "set", "practice", ...rpcs.flatMap(({ url }) => ["--rpc-url", url]), "--agent-rpc-url", rpcUrl]);
await use(rpc);
const setUp = async (name) => (await owner.ok(owner.setupArgs(name))).agent;
const [payer, second] = [await setUp("payer"), await setUp("second")];

const pay = (agent, amount) => chain.sendAsAgent(agent, transfer(tokens.USDC, PAYEE, usdc(amount)));
const logsAsked = ({ calls }) => calls.filter(({ method }) => method === "eth_getLogs");
const brief = ({ agent, reason, spent, orders }) => [agent, reason, spent.map(({ number }) => number).join(), orders];

/** Runs `activity` with these switches on the first RPC, and with both RPCs' counts from zero. */
async function look(switches = {}, ...flags) {
  Object.assign(rpc, { switches, calls: [], requests: 0 });
  Object.assign(other, { calls: [], requests: 0 });
  const { rows, gaps } = await owner.ok(["activity", ...flags]);
  const texts = rows.filter(({ what }) => !/^(fund|handoff|guardian_gas|deploy)$/.test(what)).map(({ text }) => text);
  return { texts, gaps };
}

test("a month after a setup, the first look reads only the blocks of the setup", async () => {
  const unread = await owner.ok(["activity", "--offline"]);
  assert.deepEqual(unread.gaps.map(brief), [["payer", "unread", "", 0], ["second", "unread", "", 0]]);
  await base.pass(30 * DAY);
  const { texts, gaps } = await look({ logRange: 2000 });
  assert.deepEqual([texts.filter((text) => /^Created/.test(text)).length, gaps], [2, []]);
  assert.ok(rpc.requests <= 10, String(rpc.requests));
});

test("a month away with nothing spent asks for no log, and a stranger's gift for hardly any", async () => {
  await base.pass(30 * DAY);
  assert.deepEqual((await look({ logRange: 2000 })).gaps, []);
  assert.deepEqual(logsAsked(rpc), []);
  assert.ok(rpc.requests <= 4, String(rpc.requests));

  await chain.sendAsStranger(sendEth(payer.account, 1n));
  await base.pass(30 * DAY);
  assert.deepEqual((await look({ logRange: 2000 })).gaps, []);
  assert.deepEqual(logsAsked(rpc), []);
});

test("reading stops once the counters are explained", async () => {
  await owner.ok(["renew", "payer", "--until", "300d"]);
  await owner.ok(["renew", "second", "--until", "300d"]);
  await base.pass(30 * DAY);
  await pay(payer, "1");
  const { texts, gaps } = await look({ logRange: 2000 });
  assert.deepEqual([texts.slice(0, 3), gaps], [["Paid 1 USDC to", "Changed its limits", "Changed its limits"], []]);
  assert.ok(logsAsked(rpc).length <= 4);
});

test("one pass serves every agent at the RPC's cap, with progress, and goes on after an interruption", async () => {
  await pay(payer, "2");
  await pay(second, "3");
  await base.pass(DAY);
  await pay(payer, "4");
  Object.assign(rpc, { switches: { logRange: 2000 }, calls: [] });
  const reading = owner.start(["activity"]);
  await reading.until("a tenth is read", () => /newest first: [1-9]\d%/.test(reading.output.stderr));
  await reading.stop("SIGKILL");
  const before = logsAsked(rpc).length;

  const stored = await look({}, "--offline");
  assert.equal(stored.texts[0], "Paid 4 USDC to");
  assert.deepEqual(stored.gaps.map(brief), [["payer", "unread", "2", 0], ["second", "unread", "3", 0]]);
  assert.ok(stored.gaps[0].percentRead >= 9);

  const { texts, gaps } = await look({ logRange: 2000 });
  assert.deepEqual([texts.slice(0, 3), gaps], [["Paid 4 USDC to", "Paid 3 USDC to", "Paid 2 USDC to"], []]);
  // 432,000 blocks, a refusal for each process, and the page that was cut off.
  assert.ok(before + logsAsked(rpc).length <= 217 + 3, `${before} + ${logsAsked(rpc).length}`);
  assert.ok(rpc.calls.length <= logsAsked(rpc).length + 8, "no block is read for a page");
});

test("a payment that the log index lacks is a gap until the index has it", async () => {
  await pay(payer, "0.5");
  const lagging = await look({ logLag: 20 });
  assert.deepEqual([lagging.texts[0], lagging.gaps.map(brief)], ["Paid 4 USDC to", [["payer", "unconfirmed", "0.5", 0]]]);
  await base.pass(HOUR);
  const { texts, gaps } = await look({ logLag: 20 });
  assert.deepEqual([texts[0], gaps], ["Paid 0.5 USDC to", []]);
});

test("a payment that an earlier release read past is found", async () => {
  await pay(payer, "0.5");
  await look({ logLag: 20 });
  // Release 0.1.0 kept only the block that it had read up to.
  const forget = "import sqlite3,sys; sqlite3.connect(sys.argv[1], isolation_level=None).execute('DELETE FROM histories')";
  assert.equal((await run("python3", ["-c", forget, `${owner.dataDir}/journal.sqlite`])).status, 0);
  const { texts, gaps } = await look();
  assert.deepEqual([texts.slice(0, 3), gaps], [["Paid 0.5 USDC to", "Paid 0.5 USDC to", "Paid 4 USDC to"], []]);
});

test("with no RPC that serves logs, every command succeeds and says what is missing", async () => {
  await base.pass(3 * DAY);
  await pay(second, "6");
  await owner.ok(["freeze", "second"]);
  const { texts, gaps } = await look({ noLogs: true });
  assert.deepEqual([texts[0], gaps.map(brief)], ["Paid 0.5 USDC to", [["second", "noLogs", "6", 1]]]);
  const missing = /Missing: 6 USDC that it spent, 1 order or freeze/;

  const { status, stdout } = await owner.raw(["spending", "second", "--days", "1"]);
  assert.equal(status, 0);
  assert.doesNotMatch(stdout, /spent nothing/);
  for (const words of [missing, /None of the network's RPCs serves logs/, /give the network an RPC/]) assert.match(stdout, words);
  assert.deepEqual((await owner.ok(["spending", "payer"])).gaps, []);

  for (const command of [["activity", "--csv"], ["activity", "--json-file"], ["report", "second", "--out"]]) {
    const path = owner.home.path(command.join(""));
    assert.equal((await owner.ok([...command, path])).gaps.length, 1);
    assert.match(readFileSync(path, "utf8"), missing);
  }
  assert.equal(JSON.parse(readFileSync(owner.home.path("activity--json-file"), "utf8"))[0].kind, "gap");
  assert.match(readFileSync(owner.home.path("reportsecond--out"), "utf8"), /THIS REPORT IS INCOMPLETE/);

  await use(rpc, other);
  const filled = await look({ noLogs: true });
  assert.deepEqual([filled.texts.slice(0, 2), filled.gaps], [["Frozen", "Paid 6 USDC to"], []]);
  await use(rpc);
});

for (const [as, reason, old, recent] of [[4444, "pruned", "0.11", "0.12"], [-32602, "pruned", "0.21", "0.22"], ["empty", "unconfirmed", "0.31", "0.32"]]) {
  test(`what an RPC has pruned (${as}) is a gap, until another RPC has it`, async () => {
    await pay(payer, old);
    await base.pass(HOUR);
    await pay(payer, recent);
    const switches = { pruned: { keep: 1000, as } };
    const { texts, gaps } = await look(switches);
    assert.deepEqual([texts[0], gaps.map(brief)], [`Paid ${recent} USDC to`, [["payer", reason, old, 0]]]);

    await use(rpc, other);
    const filled = await look(switches);
    assert.deepEqual([filled.texts.slice(0, 2), filled.gaps], [[`Paid ${recent} USDC to`, `Paid ${old} USDC to`], []]);
    await use(rpc);
  });
}

test("the RPC with the widest range does the reading", async () => {
  await pay(payer, "0.7");
  await base.pass(DAY);
  await use(rpc, other);
  other.switches = { logRange: 50_000, logWords: "ankr" };
  assert.equal((await look({ logRange: 200 })).texts[0], "Paid 0.7 USDC to");
  assert.ok(logsAsked(rpc).length <= 2 && logsAsked(other).length <= 14);
  await use(rpc);
});

test("a cap on results narrows the pages, and rows of one second keep the chain's order", async () => {
  await chain.setBlockTimestampInterval({ interval: 0 });
  for (const amount of ["0.01", "0.02", "0.03"]) await pay(payer, amount);
  await chain.removeBlockTimestampInterval();
  const { texts } = await look({ logResults: 1 });
  assert.deepEqual(texts.slice(0, 3), ["Paid 0.03 USDC to", "Paid 0.02 USDC to", "Paid 0.01 USDC to"]);
  assert.equal(new Set((await owner.activity("payer", "--limit", "3")).map(({ time }) => time)).size, 1);
});

test("a withdrawal from another wallet app, which no counter shows, is found by the balance", async () => {
  const withdrawal = call(payer.account, "withdrawAsset(address,uint256)", [tokens.USDC, usdc("5")]);
  await chain.sendAsStranger(withdrawal, (await owner.status("payer")).owner);
  await base.pass(7 * DAY);
  assert.match((await look({ noLogs: true })).gaps[0].what, /Missing: 5 USDC that was taken out/);
  const { texts, gaps } = await look();
  assert.deepEqual([texts[0], gaps], ["Withdrew 5 USDC", []]);
});

test("a recovered account's creation is found from the head, on a pruned node too", async () => {
  const [far, holder] = [await bareChain(31007), newAddress()];
  const [stretched, hub] = [await stretchedChain(far), await deployContracts(far)];
  await stretched.pass(60 * DAY);
  await createAccounts(far, { hub, owner: holder, guardian: newAddress(), count: 1, value: eth("1") });
  await stretched.pass(DAY);
  const node = await roughProxy(stretched.url, { pruned: { keep: 1000, as: 4444 } });
  await owner.ok(["network", "add", "far", "--rpc-url", node.url]);
  const { agents } = await owner.ok(["recover", "--network", "far", "--owner", holder]);
  const { name } = agents.find(({ network }) => network === "far");
  const [gap] = (await owner.ok(["activity", name])).gaps;
  assert.deepEqual([gap.reason, gap.what], ["pruned", "Missing: its creation."]);

  Object.assign(node, { switches: { pruned: { keep: 1_000_000, as: 4444 } }, calls: [] });
  const { rows, gaps } = await owner.ok(["activity", name]);
  assert.deepEqual([rows.map(({ what }) => what), gaps], [["create"], []]);
  assert.ok(node.calls.length <= 25, String(node.calls.length));
});
