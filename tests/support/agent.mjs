// The agent's side: the released `aegis` command and MCP server, unmodified, in a home folder of their own.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";

import { connect } from "./chain.mjs";
import { newHome } from "./home.mjs";
import { packages, tools } from "./paths.mjs";
import { run } from "./process.mjs";

export const mcpServer = join(packages, "@project-aegis/mcp-server/server.mjs");

const CALL_CLIENT = `
import json, os, sys
from aegis_sdk import AegisClient
client = AegisClient(os.environ["AEGIS_RUNTIME_API_KEY"], os.environ["AEGIS_API_URL"])
reply = getattr(client, sys.argv[1])(json.loads(sys.argv[2]))
print(json.dumps(getattr(reply, "data", reply)))
`;

/** Calls one tool of the MCP server, and returns the JSON that it answers with. */
export async function callMcpTool(env, name, args) {
  const client = { protocolVersion: "2024-11-05", capabilities: {}, clientInfo: { name: "tests", version: "1" } };
  const messages = [
    { id: 1, method: "initialize", params: client },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name, arguments: args } },
  ];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
  const { stdout, stderr } = await run(process.execPath, [mcpServer], { env, input });
  const replies = stdout.split("\n").filter(Boolean).map(JSON.parse);
  const reply = replies.find(({ id }) => id === 2);
  assert.ok(reply?.result, `${name} failed: ${stdout}${stderr}`);
  return JSON.parse(reply.result.content[0].text);
}

/** Installs a handoff ZIP as an agent would. `extraEnv` is added to the tools' environment. */
export async function installAgent(zip, extraEnv = {}) {
  const home = await newHome();
  const env = { ...home.env, AEGIS_OWNER_PASSPHRASE: undefined, ...extraEnv };

  async function aegis(args, moreEnv) {
    const { status, stdout, stderr } = await run(join(tools, "agent/bin/aegis"), args, { env: { ...env, ...moreEnv } });
    assert.match(stdout, /^\{/, stderr);
    return { exitStatus: status, ...JSON.parse(stdout) };
  }

  const installed = await aegis(["handoff", "install", zip, "--destination", home.path("handoff"), "--json"]);
  assert.equal(installed.status, "installed", installed.error);
  const envFiles = [installed.runtimeDescriptor, installed.runtimeSecrets, installed.signerSecret].filter(Boolean);
  const settings = Object.assign({}, ...envFiles.map((file) => parseEnv(readFileSync(file, "utf8"))));
  const chainId = Number(settings.AEGIS_CHAIN_ID);
  const account = settings.AEGIS_SMART_ACCOUNT_ADDRESS;
  const permissionId = settings.AEGIS_PERMISSION_ID;
  let written = 0;

  const request = (...calls) => ({
    schemaVersion: "aegis.action-request.v1",
    chainId,
    account,
    permissionId,
    calls: calls.map((call) => ({ ...call, value: String(call.value) })),
  });
  /** Writes a request, and returns its path. */
  const requestFile = (...calls) => home.write(`request-${++written}.json`, request(...calls));

  /** `aegis action run --execute`, whatever comes of it. */
  const attempt = (calls, moreEnv) => runAction(calls, ["--execute"], moreEnv);

  function runAction(calls, flags, moreEnv) {
    const files = ["--env-file", installed.runtimeDescriptor, "--request-file", requestFile(...calls)];
    return aegis(["action", "run", ...files, "--unsafe-allow-unknown", ...flags], moreEnv);
  }

  const api = { AEGIS_API_URL: settings.AEGIS_API_URL, AEGIS_RUNTIME_API_KEY: settings.AEGIS_RUNTIME_API_KEY };
  const python = (args) => run(join(tools, "agent/bin/python"), args, { env: { ...env, ...api }, cwd: installed.destination });

  return {
    zip,
    /** The variables of the handoff's env files. */
    settings,
    chainId,
    account,
    permissionId,
    request,
    requestFile,
    attempt,

    /** A dry run of calls that must pass. Returns the path of its readiness report. */
    async readinessReport(...calls) {
      const path = home.path(`report-${++written}.json`);
      const result = await runAction(calls, ["--readiness-report-file", path]);
      assert.ok(existsSync(path), JSON.stringify(result));
      return path;
    },

    /** `aegis doctor`, against the handoff's gateway. */
    doctor: (...flags) => aegis(["doctor", settings.AEGIS_AGENT_UUID, ...flags], api),

    /** Calls a method of the SDK's client, which checks the reply. */
    async sdk(method, argument) {
      const { status, stdout, stderr } = await python(["-c", CALL_CLIENT, method, JSON.stringify(argument)]);
      assert.equal(status, 0, stderr);
      return JSON.parse(stdout);
    },

    /** Runs the `account.py` of its START-HERE.md. */
    accountScript(...args) {
      const [, script] = /<<'PYTHON'\n(.*?)^PYTHON$/ms.exec(readFileSync(join(installed.destination, "START-HERE.md"), "utf8"));
      writeFileSync(join(installed.destination, "account.py"), script);
      return python(["account.py", ...args]);
    },

    /** `aegis handoff check`, against the chain. */
    check: () => aegis(["handoff", "check", installed.destination, "--json"]),

    /** Executes calls that must pass. Returns the receipt, or on the bundler route the operation's hash. */
    async does(...calls) {
      const result = await attempt(calls);
      assert.equal(result.status, "submitted", `${result.code}: ${result.message} ${result.dryRun?.error}`);
      const { operationHash, transactionHash } = result.submission;
      if (operationHash) return operationHash;
      const receipt = await connect(settings.AEGIS_RPC_URL).receiptOf(transactionHash);
      assert.equal(receipt.status, "success");
      return receipt;
    },

    /** Tries calls that must not be sent, and returns the code that the agent's tools give for it. */
    async isDenied(...calls) {
      const result = await attempt(calls);
      assert.equal(result.exitStatus, 2, JSON.stringify(result));
      assert.equal(result.submission, undefined);
      return result.code;
    },

    mcp(tool, args) {
      const { AEGIS_RPC_URL, AEGIS_BUNDLER_URL } = settings;
      return callMcpTool({ ...env, ...api, AEGIS_RPC_URL, AEGIS_BUNDLER_URL }, tool, args);
    },
  };
}

/** What the agent's tools call the account's two kinds of refusal. */
export const OVER_A_LIMIT = "POLICY_DENIED_UNEXPLAINED";
export const NOT_PERMITTED = "X402_POLICY_VIOLATION";
