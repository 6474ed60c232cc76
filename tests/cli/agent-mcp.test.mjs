// From one command on the agent's machine to a real MCP client that pays, with no ETH in the agent's key.
import assert from "node:assert/strict";
import { lstatSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { strFromU8, unzipSync } from "fflate";

import { newAddress, usdc } from "../support/chain.mjs";
import { filesUnder } from "../support/home.mjs";
import { CLIENTS, connectMcp } from "../support/mcp.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { agentProgram, root } from "../support/paths.mjs";
import { newSeller, PRICE } from "../support/seller.mjs";
import { hireTool, newTool, RELAYED } from "../support/tool.mjs";

const owner = await newOwner();
const { chain, tokens, owner: ownersAddress } = await owner.practiceUp();
const seller = await newSeller(chain, tokens.USDC);
await owner.gatewayUp();
const policy = payerPolicy({ constraints: { allowedRecipients: [{ address: PAYEE, name: "The printer" }, seller.payTo] } });
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

const tool = await hireTool(owner, "installed", { policy });
const files = Object.fromEntries(Object.entries(unzipSync(readFileSync(tool.zip))).map(([path, bytes]) => [path, strFromU8(bytes)]));

for (const version of Object.keys(CLIENTS)) {
  test(`a client of ${version} pays an invoice, buys a report, and is told why a third payment is denied`, async () => {
    const name = `clerk-${version}`;
    const { agent } = await owner.ok(owner.setupArgs(name, { policy, flags: RELAYED }));
    const [tool, zip, earned] = [await newTool(), owner.home.path(`${name}.zip`), await seller.earned()];
    const { clients } = await tool.ok("--allow-private", "install", zip, "--client", "claude-desktop");
    rmSync(zip);
    const mcp = await connectMcp(read(clients[0].settings).mcpServers[`aegis-${name}`], tool.home, version);

    const invoice = { to: "the printer", amount: "4.25 USDC", memo: "Invoice 1042", idempotency_key: "1042" };
    const paid = await mcp.call("pay", invoice);
    assert.deepEqual([paid.status, paid.isError, paid.left?.[0].leftToday.text], ["done", false, "25.75 USDC"], paid.message);
    const bought = await mcp.call("fetch", { url: `${seller.url}/report`, max_price: "0.05 USDC", memo: "The forecast" });
    assert.deepEqual([bought.status, bought.price?.text], ["done", "0.01 USDC"], bought.message);
    assert.equal(JSON.parse(bought.response.body).forecast, "sunny");
    const denied = await mcp.call("pay", { to: PAYEE, amount: "10.01 USDC" });
    assert.deepEqual([denied.isError, denied.rule, denied.limit.text], [true, "per_tx_cap", "10 USDC"]);
    assert.equal(denied.message, "Denied: it would spend 10.01 USDC, and the cap per transaction is 10 USDC.");

    const again = await mcp.call("pay", invoice);
    assert.deepEqual([again.repeated, again.transaction], [true, paid.transaction]);
    assert.equal(await chain.balanceOf(agent.account, tokens.USDC), usdc("95.74"));
    assert.equal(await seller.earned(), earned + PRICE);
    assert.deepEqual([await chain.balanceOf(agent.signer), await chain.nonceOf(agent.signer)], [0n, 0]);
    const rows = await owner.activity(name, "--kind", "action");
    assert.deepEqual(rows.map(({ memo, party }) => [memo, party.address]), [["The forecast", seller.payTo], ["Invoice 1042", PAYEE]]);
    assert.equal((await owner.activity(name, "--kind", "denial"))[0].what, "per_tx_cap");

    const { payees, state } = await mcp.call("limits");
    assert.deepEqual([state, payees], ["active", [{ address: PAYEE, name: "The printer" }, { address: seller.payTo, name: null }]]);
    assert.deepEqual((await mcp.call("history")).actions.map(({ memos }) => memos), [["The forecast"], ["Invoice 1042"]]);
    const slips = [await mcp.call("pay", { to: PAYEE, amount: 4.25 }), await mcp.call("pay", { ...invoice, data: "0x" }), await mcp.call("history", { limit: 0 })];
    assert.deepEqual(slips.map(({ isError, error }) => [isError, error.code]), [[true, "invalid_input"], [true, "invalid_input"], [true, "bad_limit"]]);
    await assert.rejects(mcp.client.callTool({ name: "sign", arguments: {} }), /no such tool/);

    const readOnly = mcp.tools.filter(({ annotations }) => annotations.readOnlyHint).map((it) => it.name);
    assert.deepEqual([mcp.tools.length, readOnly], [9, ["limits", "check", "history"]]);
    assert.equal((await mcp.call("freeze")).status, "done");
    assert.equal((await owner.status(name)).state, "frozen");
  });
}

test("each client's settings get the agent, keep the rest, and hold no secret", async () => {
  const { home } = tool;
  for (const folder of ["dotfiles", ".cursor", ".codex"]) mkdirSync(home.path(folder));
  const theirs = { numStartups: 7, mcpServers: { docs: { command: "docs" } } };
  home.write(".claude.json", `\ufeff${JSON.stringify(theirs, null, 2).replaceAll("\n", "\r\n")}`);
  symlinkSync(home.write("dotfiles/mcp.json", ""), home.path(".cursor/mcp.json"));
  home.write(".codex/config.toml", "# mine\nmodel = 'o9'\n");
  const { server } = await tool.ok("install", tool.zip, ...["claude-code", "cursor", "codex"].flatMap((client) => ["--client", client]));

  assert.deepEqual(read(home.path(".claude.json")), { ...theirs, mcpServers: { ...theirs.mcpServers, "aegis-installed": server } });
  assert.ok(lstatSync(home.path(".cursor/mcp.json")).isSymbolicLink());
  assert.deepEqual(read(home.path("dotfiles/mcp.json")), { mcpServers: { "aegis-installed": server } });
  assert.match(readFileSync(home.path(".codex/config.toml"), "utf8"), /^# mine\nmodel = 'o9'\n\n\[mcp_servers\.aegis-installed\]\ncommand = /);
  for (const folder of [".claude", ".cursor", ".agents"]) {
    assert.match(readFileSync(home.path(`${folder}/skills/aegis-agent/SKILL.md`), "utf8"), /^---\nname: aegis-agent\n/);
  }

  const secrets = Object.values(files).join("\n").match(/(?<=PRIVATE_KEY=0x|API_KEY=)\w+$/gm);
  assert.equal(secrets.length, 2);
  await tool.ok("pay", PAYEE, "1 USDC");
  const holders = filesUnder(home.dir).filter((path) => secrets.some((secret) => readFileSync(path).includes(secret)));
  assert.deepEqual(holders.map((path) => path.slice(-4)), [".zip"]);
  assert.ok(!secrets.some((secret) => tool.transcript.join().includes(secret)));
  for (const path of [tool.dataDir, ...filesUnder(tool.dataDir).filter((it) => !it.endsWith(".lock"))]) {
    assert.equal(statSync(path).mode & 0o077, 0, path);
  }
});

test("settings that can't be read are left as they are", async () => {
  const broken = '{ // a comment\n "mcpServers": {} }';
  const path = tool.home.write(".claude.json", broken);
  assert.equal((await tool.refused("install", tool.zip, "--client", "claude-code")).code, "bad_client_settings");
  assert.equal(readFileSync(path, "utf8"), broken);
});

test("START-HERE.md leads with the tool in under 300 words, and its commands work as written", async () => {
  const [lead] = files["START-HERE.md"].split("## Your owner's instruction");
  assert.ok(lead.split(/\s+/).length < 300);
  const [install, limits, pay] = lead.match(/^aegis-agent .*/gm).map((line) => {
    const filled = line.replace("/path/to/the/handoff.zip", tool.zip).replace("0xPAYEE", PAYEE);
    return filled.match(/"[^"]*"|\S+/g).slice(1).map((word) => word.replaceAll('"', ""));
  });
  const fresh = await newTool();
  assert.equal((await fresh.ok(...install)).owner, ownersAddress);
  assert.match((await fresh.raw(...limits)).stdout, /^installed is active, for practice\./);
  assert.match((await fresh.raw(...pay)).stdout, /^Pay 4\.25 USDC to The printer \(0x1{40}\): done\.\nKey: invoice-1042\n/);
  assert.equal((await fresh.refused("install", tool.zip, "--owner", newAddress())).code, "handoff_not_the_owner");
});

test("the bundle's command goes on once the ZIP is deleted, and several agents share a folder", async () => {
  await owner.ok(owner.setupArgs("bundled"));
  const zip = owner.home.path("bundled.zip");
  const { args } = read(join(root, "packaging/mcpb.json")).server.mcp_config;
  const server = { command: agentProgram, args: args.map((it) => it.replace("${user_config.handoff}", zip)) };
  assert.equal((await (await connectMcp(server, tool.home)).call("limits")).name, "bundled");
  rmSync(zip);
  assert.equal((await (await connectMcp(server, tool.home)).call("limits")).name, "bundled");

  assert.equal((await tool.refused("limits")).code, "several_agents");
  assert.equal((await tool.ok("--agent", "Installed", "limits")).account, tool.agent.account);
});
