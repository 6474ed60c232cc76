// What `aegis-agent` does on each route and each version of the contracts, and what the owner sees of it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";

import { addChannel, hookStandIn } from "../support/alerts.mjs";
import { strictBundler } from "../support/bundlers.mjs";
import { eth, newAddress, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy, traderPolicy, VERSION_1, VERSION_2 } from "../support/owner.mjs";
import { root } from "../support/paths.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";
import { hireTool, newTool, RELAYED } from "../support/tool.mjs";

const certificate = await newCertificate();
const owner = await newOwner(certificate.env);
const { chain, tokens } = await owner.practiceUp();
await chain.jumpToHour(6);
const held = (tool, token = tokens.USDC) => chain.balanceOf(tool.agent.account, token);
const memosOf = async (name) => (await owner.activity(name, "--kind", "action")).map(({ memo }) => memo);
const asking = payerPolicy({ limit: { askFrom: "8 USDC" } });

test("while the owner's app is away, payments go on, and their memos and holds wait for it", async () => {
  const tool = await hireTool(owner, "early", { policy: asking });
  await tool.ok("pay", PAYEE, "1 USDC", "--memo", "While you were out");
  const { hold, message } = await tool.exits(3, "pay", PAYEE, "9 USDC", "--memo", "By file");
  assert.equal(hold.state, "not_filed");
  const { id } = await owner.ok(["holds", "add", /give the owner (\S+) for/.exec(message)[1]]);
  assert.equal((await owner.ok(["holds", "list"])).holds[0].memo, "By file");
  await owner.ok(["holds", "reject", id]);
  assert.deepEqual(await memosOf("early"), [null]);

  const relayed = await hireTool(owner, "stranded", { flags: RELAYED });
  assert.equal((await relayed.refused("pay", PAYEE, "1 USDC", "--key", "a")).code, "gateway_away");

  await owner.gatewayUp();
  await tool.ok("history");
  assert.deepEqual(await memosOf("early"), ["While you were out"]);
  // What was reported as not sent stays so, though another key pays the very same thing.
  await relayed.ok("pay", PAYEE, "1 USDC", "--key", "b");
  assert.equal(await held(relayed), usdc("99"));
  assert.equal((await relayed.ok("pay", PAYEE, "1 USDC", "--key", "a")).repeated, undefined);
  assert.equal(await held(relayed), usdc("98"));
});

for (const [version, deployments] of [[1, [VERSION_1]], [2, [VERSION_1, VERSION_2]]]) {
  for (const [route, flags] of [["direct", []], ["gateway", RELAYED]]) {
    test(`on version ${version} and the ${route} route, a hold is approved, a batch is paid, and the agent freezes itself`, async () => {
      owner.makeAgentsOn(...deployments);
      const name = `payer-${version}-${route}`;
      const tool = await hireTool(owner, name, { policy: asking, flags });
      const large = ["pay", PAYEE, "9 USDC", "--memo", "The big one", "--key", "big"];
      const { status, hold } = await tool.exits(3, ...large);
      assert.deepEqual([status, hold.state, (await tool.ok("hold", hold.id)).hold.state], ["held", "waiting", "waiting"]);
      assert.deepEqual((await owner.ok(["holds", "list"])).holds.map(({ id, memo }) => [id, memo]), [[hold.id, "The big one"]]);
      await owner.ok(["holds", "approve", hold.id]);
      assert.equal((await tool.ok("hold", hold.id)).hold.state, "approved");
      await tool.ok(...large);
      assert.equal((await tool.ok("hold", hold.id)).hold.state, "used");
      assert.deepEqual((await owner.ok(["holds", "list"])).holds, []);

      const guardian = await owner.guardian();
      const before = await chain.balanceOf(guardian);
      const { left } = await tool.ok("pay", PAYEE, "1 USDC", PAYEE, "2 USDC", PAYEE, "3 USDC", "--memo", "one", "--memo", "", "--memo", "three");
      assert.deepEqual([left[0].balance.text, left[0].leftToday.text], ["85 USDC", "15 USDC"]);
      assert.ok((await chain.balanceOf(guardian)) >= before, "the guardian is repaid");
      const rows = await owner.activity(name, "--kind", "action");
      const said = Object.fromEntries(rows.map(({ amounts, memo }) => [amounts[0].number, memo]));
      assert.deepEqual(said, { 1: "one", 2: null, 3: "three", 9: "The big one" });

      await tool.ok("freeze");
      assert.equal((await tool.exits(1, "pay", PAYEE, "1 USDC")).rule, "frozen");
      assert.equal(await held(tool), usdc("85"));
    });
  }
}

test("a hold alerts the owner, and a rejection is final", async () => {
  const [hook, tool] = [await hookStandIn(), await hireTool(owner, "asker", { policy: asking })];
  await addChannel(owner, ["webhook"], hook.url);
  const watch = owner.start(["watch", "--every", "1"]);
  const { hold } = await tool.exits(3, "pay", PAYEE, "8 USDC", "--memo", "Private matter");
  await watch.until("the alert", () => JSON.stringify(hook.posts).includes("asker asks to spend 8 USDC"));
  await watch.stop();
  assert.doesNotMatch(JSON.stringify(hook.posts), /Private matter/);
  await owner.ok(["holds", "reject", hold.id]);
  const { status, hold: after } = await tool.exits(1, "pay", PAYEE, "8 USDC");
  assert.deepEqual([status, after.state], ["denied", "rejected"]);
});

test("a memo stays text, and off the chain", async () => {
  const tool = await hireTool(owner, "writer");
  const { transaction } = await tool.ok("pay", PAYEE, "1 USDC", "--memo", '=HYPERLINK("x");@SUM(1)\r\n\u001b[2J\u202e<b>');
  assert.deepEqual(await memosOf("writer"), ['=HYPERLINK("x");@SUM(1) [2J<b>']);
  await owner.ok(["activity", "writer", "--kind", "action", "--csv", "memos.csv"]);
  assert.match(readFileSync(owner.home.path("memos.csv"), "utf8"), /,memo\r\n.*,"'=HYPERLINK\(""x""\);'@SUM\(1\) \[2J<b>"\r\n$/);
  assert.match((await owner.raw(["activity", "writer"])).stdout, /\n {2}The agent says: =HYPERLINK/);
  assert.ok(!(await chain.getTransaction({ hash: transaction })).input.includes(Buffer.from("HYPERLINK").toString("hex")));
});

test("what can't be paid as it is given is refused with its cause, and sends nothing", async () => {
  const tool = await hireTool(owner, "sloppy");
  await tool.ok("pay", ` ${PAYEE} `, "1,5 usdc", "--key", "used");
  const refusals = {
    amount_needs_asset: [PAYEE, "4.25"],
    amount_too_precise: [PAYEE, "0.0000001 USDC"],
    nothing_to_send: [PAYEE, "0 USDC"],
    unknown_asset: [PAYEE, "1 DAI"],
    address_invalid: [PAYEE.slice(0, -1), "1 USDC"],
    unknown_payee: ["The baker", "1 USDC"],
    secret_pasted: [generatePrivateKey(), "1 USDC"],
    note_too_long: [PAYEE, "1 USDC", "--memo", "m".repeat(281)],
    bad_key: [PAYEE, "1 USDC", "--key", ""],
    key_reused: [PAYEE, "2 USDC", "--key", "used"],
    too_many_calls: Array(33).fill([PAYEE, "0.1 USDC"]).flat(),
    denied: [newAddress(), "1 USDC"],
  };
  for (const [code, args] of Object.entries(refusals)) assert.equal((await tool.refused("pay", ...args)).code, code);
  assert.equal((await tool.exits(2, "pay", PAYEE, "1", "USDC")).error.code, "usage");
  const verdicts = [await tool.ok("check", PAYEE, "10 USDC"), await tool.ok("check", PAYEE, "6 USDC", PAYEE, "6 USDC")];
  assert.deepEqual(verdicts.map(({ status, rule }) => [status, rule]), [["allowed", undefined], ["denied", "per_tx_cap"]]);
  await chain.setBalance({ address: tool.agent.signer, value: 1n });
  assert.equal((await tool.refused("pay", PAYEE, "1 USDC")).code, "no_gas");
  assert.equal(await chain.nonceOf(tool.agent.signer), 1);
  await tool.ok("freeze");
  assert.equal((await owner.status("sloppy")).state, "frozen");
});

test("a handoff counts only if the account's owner signed it, and for as long as its key does", async () => {
  const tool = await hireTool(owner, "rotated", { flags: RELAYED });
  const [zip, stranger] = [readFileSync(tool.zip), privateKeyToAccount(generatePrivateKey())];
  const start = zip.lastIndexOf('{"scheme"');
  const comment = JSON.parse(zip.subarray(start));
  const forged = { ...comment, signer: stranger.address, signature: await stranger.signMessage({ message: comment.message }) };
  const path = tool.home.write("forged.zip", Buffer.concat([zip.subarray(0, start), Buffer.from(JSON.stringify(forged))]));
  for (const args of [["install", path], ["--handoff", path, "limits"]]) assert.equal((await tool.refused(...args)).code, "handoff_not_the_owner");

  await tool.ok("pay", PAYEE, "1 USDC", "--key", "before");
  await owner.ok(["rotate", "rotated", "--out", "new.zip"]);
  assert.equal((await tool.refused("pay", PAYEE, "1 USDC")).code, "handoff_outdated");
  await tool.ok("install", owner.home.path("new.zip"));
  assert.equal((await tool.ok("pay", PAYEE, "1 USDC", "--key", "before")).repeated, true);
  await tool.ok("pay", PAYEE, "1 USDC");
  assert.equal(await held(tool), usdc("98"));
});

test("an agent with its own key gives it in the environment", async () => {
  const key = generatePrivateKey();
  const tool = await hireTool(owner, "keyed", { flags: ["--agent-address", privateKeyToAccount(key).address] });
  assert.equal((await tool.refused("pay", PAYEE, "1 USDC")).code, "missing_key");
  await (await newTool(undefined, { AEGIS_SIGNER_PRIVATE_KEY: `${key}\n` })).ok("--handoff", tool.zip, "pay", PAYEE, "1 USDC");
  assert.equal(await held(tool), usdc("99"));
});

test("a handoff that names a bundler pays through it", async () => {
  const proxy = await rpcProxy(await strictBundler(chain), certificate);
  const settings = { fund: ["100 USDC", "0.05 ETH"], flags: ["--route", "bundler", "--bundler-url", proxy.url] };
  const tool = await hireTool(owner, "bundled", settings, certificate.env);
  const signatures = [];
  proxy.on.eth_estimateUserOperationGas = ({ params }, forward) => signatures.push(params[0].signature) && forward();
  for (const memo of ["First", "Second"]) await tool.ok("pay", PAYEE, "1 USDC", "--memo", memo);
  assert.deepEqual([signatures.length, new Set(signatures).size], [2, 1], "an estimate is signed for no operation");
  assert.deepEqual([await held(tool), await memosOf("bundled")], [usdc("98"), ["Second", "First"]]);
});

test("a repeat whose payee has been renamed says that the first call paid", async () => {
  const tool = await hireTool(owner, "repeater");
  const invoice = ["pay", "Old name", "1 USDC", "--key", "7"];
  await owner.ok(["labels", "contact", PAYEE, "Old name"]);
  await tool.ok(...invoice);
  await owner.ok(["labels", "contact", PAYEE, "New name"]);
  assert.match((await tool.refused(...invoice)).message, /An earlier call had this key\. Pay 1 USDC to Old name .*: done\./);
});

test("a swap finds its pool and sets its own minimum", async () => {
  const tool = await hireTool(owner, "trader", { policy: traderPolicy(), flags: RELAYED, fund: ["50 USDC"] });
  assert.equal((await tool.refused("swap", "50 USDC", "WETH", "--at-least", "0.021 WETH")).code, "price_too_high");
  const swap = ["swap", "50 USDC", "weth", "--key", "once", "--memo", "Hedge"];
  const { received } = await tool.ok(...swap);
  assert.ok(BigInt(received.units) > eth("0.0199"));
  assert.equal(await held(tool, tokens.WETH), BigInt(received.units));
  assert.deepEqual((await tool.ok(...swap)).received, received);
  assert.deepEqual(await memosOf("trader"), ["Hedge"]);
  assert.equal((await tool.refused("swap", "1 USDC", "WETH")).code, "insufficient_funds");
  assert.equal((await tool.refused("lend", "1 USDC")).code, "denied");
});

test("a loan is made, and taken back", async () => {
  const solc = createRequire(join(root, "contracts/package.json"))("solc");
  const content = readFileSync(join(root, "tests/support/Lender.sol"), "utf8");
  const input = { language: "Solidity", sources: { it: { content } }, settings: { outputSelection: { "*": { "*": ["evm.deployedBytecode.object"] } } } };
  const { evm } = JSON.parse(solc.compile(JSON.stringify(input))).contracts.it.Lender;
  const pool = newAddress();
  await chain.setCode({ address: pool, bytecode: `0x${evm.deployedBytecode.object}` });
  const assets = { tokens: ["USDC"], protocols: [{ address: pool, kind: "aaveV3Pool" }] };
  const policy = { actions: ["lend"], assets, constraints: { assetLimits: payerPolicy().constraints.assetLimits } };
  const tool = await hireTool(owner, "saver", { policy });

  await tool.ok("lend", "10 USDC");
  assert.equal(await held(tool), usdc("90"));
  assert.equal((await tool.exits(1, "lend", "11 USDC")).rule, "per_tx_cap");
  assert.equal((await tool.ok("lend", "--withdraw", "4 USDC")).received.text, "4 USDC");
  assert.equal((await tool.ok("lend", "--withdraw", "all USDC")).received.text, "6 USDC");
  assert.equal(await held(tool), usdc("100"));
});
