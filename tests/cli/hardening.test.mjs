// Plants known secrets, runs every command under strace, and looks at what was printed, stored, started and reached.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { addChannel, BOT_TOKEN, hookStandIn, ntfyServer, telegramStandIn } from "../support/alerts.mjs";
import { bareChain, eth, newAddress, sendEth } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { createArgs, hostedService } from "../support/hosted/service.mjs";
import { hasArtifacts, placeNexus } from "../support/nexus.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { cliProgram, root } from "../support/paths.mjs";
import { start } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { assertNoSecret, contentsUnder, CREDENTIAL, logOf, MANAGEMENT_KEY, secretsOf } from "../support/secrets.mjs";
import { traced } from "../support/trace.mjs";

const RUNTIME_KEY = "aegisrt_plantedRuntimeKey0123456789";
const TOPIC = "plantedTopic0123456789";

const ledger = await emulatedWallet("ledger");
const owner = await newOwner({ ...ledger.env, AEGIS_OWNER_MANAGEMENT_KEY: MANAGEMENT_KEY, AEGIS_OWNER_RUNTIME_KEY: RUNTIME_KEY });
const { home } = owner;
// On first use npm fetches the practice network's tools.
await (await (await newOwner()).practiceUp()).server.stop();
const trace = traced(home, cliProgram);
owner.program = trace.script;

const practice = await owner.practiceUp();
const service = await hostedService(practice.chain);
// Not practice, so that keys are encrypted with the passphrase.
const chain = await bareChain(11155111);
await chain.setBalance({ address: ledger.address, value: eth("10") });
const [rpc, webhook] = [await rpcProxy(chain.rpcUrl), await rpcProxy(chain.rpcUrl)];
const servers = [practice.server];
const [ntfy, telegram, chat] = [await ntfyServer(), await telegramStandIn(), await hookStandIn()];
const secrets = { RUNTIME_KEY, TOPIC };

/** Runs a command given as one line, and notes the secrets that exist by then. */
async function ok(line, ...more) {
  const result = await owner.ok([...line.split(" "), ...more]);
  Object.assign(secrets, secretsOf(owner));
  return result;
}

/** Gives a command the RPC's URL, with its credential, on standard input. */
async function withUrl(line) {
  const args = ["--data-dir", owner.dataDir, ...line.split(" "), "--rpc-url", "-", "--agent-rpc-url", chain.rpcUrl];
  const { status, stdout, stderr } = await start(owner.program, args, { env: home.env, input: `${rpc.url}/v2/${CREDENTIAL}\n` }).ended;
  owner.transcript.push(stdout, stderr);
  assert.equal(status, 0, stderr);
}

test("alert channels, of which three repeat their credential in a refusal", async () => {
  telegram.write(7, "hello");
  await addChannel(owner, ["ntfy", "-", "--server", ntfy.url], TOPIC);
  await addChannel(owner, ["telegram", "--api", telegram.url], BOT_TOKEN);
  for (const kind of ["slack", "discord", "webhook"]) await addChannel(owner, [kind], `${chat.url}/${CREDENTIAL}`);
  await ok("alerts test");
  chat.answer = (response) => response.writeHead(403).end(`no such key: ${CREDENTIAL}`);
  await owner.refused(["alerts", "test"]);
});

test("an agent's whole life, with a Ledger", async () => {
  const policy = payerPolicy({ limit: { asset: "native", maxPerTx: "0.1 ETH", maxDaily: "0.2 ETH", askFrom: "0.05 ETH" } });
  const wallet = "--network own --wallet ledger";
  for (const verb of ["add", "set"]) await withUrl(`network ${verb} own`);
  for (const line of ["network list", "network check own", "wallet add ledger", "wallet list", "wallet accounts ledger --network own"]) await ok(line);
  await ok("wallet test ledger");
  await ok("policy check --network own", owner.file(policy));
  await owner.ok(owner.setupArgs("a", { policy, network: "own", wallet: "ledger", fund: ["1 ETH"], flags: ["--agent-gas", "0.2 ETH"] }));
  await ok("verify a.zip");
  await ok("export a --out again.zip");

  await ok("tripwires a --burst notify");
  const watch = owner.start(["watch", "--notices", "--every", "1"], { AEGIS_OWNER_WEBHOOK: `${webhook.url}/${CREDENTIAL}` });
  servers.push(watch, (await owner.gatewayUp()).server);
  await watch.printed(/watching/);
  const agent = await installAgent(home.path("a.zip"));
  await agent.does(sendEth(PAYEE, eth("0.01")));
  await agent.doctor();
  for (const [verb, amount] of [["reject", "0.06"], ["approve", "0.07"]]) {
    const request = agent.requestFile(sendEth(PAYEE, eth(amount)));
    await ok("explain a --request-file", request);
    await ok("holds add", request);
    await watch.printed(new RegExp(`${amount} ETH`));
    await ok(`holds ${verb}`, (await ok("holds list")).holds[0].id);
  }
  await watch.until("a refusal is listed", async () => (await ok("alerts list")).channels.some(({ problem }) => problem));
  await ok("alerts remove slack");
  await ok("doctor a");
  await chain.setBalance({ address: (await owner.status("a")).signer, value: 1n });
  const guardian = newAddress();
  for (const line of [
    ...["status", "delete-handoff a", "activity --csv activity.csv", "spending a", "report a --out report.txt", "card --out card.html"],
    ...["top-up a", "renew a --until 40d", `limits a --policy ${owner.file(policy)}`, "resume"],
    ...[`lists set payees ${PAYEE}`, "lists list", "lists remove payees", "labels note a private", `labels contact ${PAYEE} shop`],
    ...["labels contacts", "labels export --out labels.json", "labels restore labels.json", "labels rename a b", "labels rename b a"],
    ...["guardian status", `guardian add ${guardian} ${wallet}`, `guardian remove ${guardian} ${wallet}`],
    ...["freeze a", "unfreeze a", "rotate a --out rotated.zip", `recover --network own --owner ${ledger.address}`, "support --out support.json"],
  ]) {
    await ok(line);
  }
  for (const line of ["fund a", `guardian fund ${wallet}`]) await ok(line, "0.1 ETH");
  for (const line of ["upgrade a --out moved.zip", `trust ${wallet}`]) await owner.refused(line.split(" "));
  await ok("members list");
  for (const line of [
    ...[`members add ${ledger.address} --freeze`, `members remove ${PAYEE}`, `members freeze --owner ${PAYEE}`],
    ...[`owner change ${ledger.address}`, "owner accept", "owner cancel", "owner recovery --remove"],
  ]) {
    await owner.refused(`${line} ${wallet}`.split(" "));
  }
  const safeLines = [`safe show ${PAYEE} --network own`, `safe enroll ${PAYEE} ${wallet}`, "safe finish none.json", "cosign none.json"];
  for (const line of safeLines) await owner.refused(line.split(" "));
  await owner.refused(["execute", "a", "--to", PAYEE, "--value", "0.1 ETH"]);
  for (const line of ["withdraw a", "revoke a", `guardian return ${wallet}`]) await ok(line);
});

test("agents of the other kinds", async () => {
  copyFileSync(join(root, "examples/chaingpt-policy.json"), home.path("gpt.json"));
  for (const line of ["add gpt --kind chaingpt --file gpt.json", "chaingpt show gpt", "chaingpt set gpt maxDailyTxCount=3", "chaingpt accept gpt"]) await ok(line);
  await owner.ok(createArgs(service, "hosted", owner.file(payerPolicy())));
  for (const line of ["export hosted --out hosted.zip", "revoke hosted", "remove hosted", "completions bash"]) await ok(line);

  // Without the real contracts these can only fail, and their errors are looked at.
  if (hasArtifacts) await placeNexus(practice.chain);
  const nexus = (line, ...more) => owner.exits(hasArtifacts ? 0 : 1, ["nexus", ...line.split(" "), ...more]);
  await nexus("create n --network practice --wallet practice");
  await nexus("install n");
  const { sessions } = await nexus("grant n --until 1d --out session.json --cap", "1 USDC");
  await nexus("revoke n", sessions?.[0].id ?? "0x1");
});

test("failures, with an RPC that repeats its credential", async () => {
  for (const reply of [{ error: { code: -32000, message: `no such key: ${CREDENTIAL}` } }, { status: 401, error: CREDENTIAL }, { result: CREDENTIAL }]) {
    rpc.on.any = () => reply;
    await ok("status");
    await ok("support --replace --out failing.json");
    for (const line of ["network check own", "doctor a", "withdraw a", "freeze a --wait 1"]) {
      assert.notEqual((await owner.raw(["--yes", ...line.split(" ")])).status, 0, line);
    }
  }
  rpc.on = {};
  await ok("guardian replace");
});

test("every command was run", async () => {
  const started = trace.started().join("\n");
  async function* commandsUnder(...path) {
    const [, list] = /^Commands:\n(.*?)\n\n/ms.exec((await owner.raw([...path, "--help"])).stdout) ?? [];
    if (!list) yield path;
    for (const [, name] of list?.matchAll(/^ {2}(?!help )(\S+)/gm) ?? []) yield* commandsUnder(...path, name);
  }
  const missed = [];
  for await (const path of commandsUnder()) {
    if (!new RegExp(`("--yes"|/data"), "${path.join('", "')}"`).test(started)) missed.push(path.join(" "));
  }
  assert.deepEqual(missed, []);
});

test("no secret is in the output, a log, the database, an export or a program's arguments", () => {
  assert.ok(Object.keys(secrets).filter((name) => /\.zip$/.test(name)).length >= 6, "each handoff has two keys");
  assert.ok(Object.keys(secrets).some((name) => name.includes("guardian")));
  const exports = ["activity.csv", "report.txt", "card.html", "labels.json", "support.json", "failing.json"];
  const stored = contentsUnder(owner.dataDir);
  const [keepers, others] = [true, false].map((wanted) => stored.filter(([path]) => /\.key$|\/(networks|alerts\/channel-\w+)\.json$/.test(path) === wanted));
  assert.ok(others.some(([path]) => path.endsWith("journal.sqlite")));
  const log = logOf(owner).join("\n");
  assert.ok(log.includes(`${new URL(rpc.url).host} refused the request: no such key: …`), "the log has the refusal that quoted a credential");
  assertNoSecret(secrets, [
    ...others,
    ["the log", log],
    ...exports.map((name) => [name, readFileSync(home.path(name))]),
    ["the output", owner.transcript.join("")],
    ["a server's output", JSON.stringify(servers.map(({ output }) => output))],
    ["the arguments", trace.started().join("\n")],
  ]);
  for (const [path] of keepers) assert.equal(statSync(path).mode & 0o777, 0o600, relative(owner.dataDir, path));
});

test("nothing was reached but the endpoints that were configured", async () => {
  const configured = [rpc.url, chain.rpcUrl, webhook.url, service.url, ntfy.url, telegram.url, chat.url].map((url) => new URL(url).host);
  assert.deepEqual(await trace.reached(), new Set([...configured, ledger.env.AEGIS_OWNER_LEDGER_EMULATOR]));
});

test("the support bundle says what is wrong, and leaves notes out", () => {
  const [healthy, failing] = ["support.json", "failing.json"].map((name) => JSON.parse(readFileSync(home.path(name), "utf8")));
  assert.deepEqual([healthy.agents[0].state, healthy.agents[0].note], ["active", ""]);
  assert.deepEqual(healthy.networks.at(-1).rpcHosts, [new URL(rpc.url).host]);
  assert.match(failing.agents[0].problem, /made no sense/);
});
