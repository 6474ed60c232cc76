// `aegis-agent`, in a home folder of its own.
import assert from "node:assert/strict";

import { newHome } from "./home.mjs";
import { agentProgram } from "./paths.mjs";
import { run, start } from "./process.mjs";

/** `env` is added to its environment. With a `zip`, that is installed. */
export async function newTool(zip, env = {}) {
  const home = await newHome();
  const options = { cwd: home.dir, env: { ...home.env, CLAUDE_CONFIG_DIR: "", CODEX_HOME: "", ...env } };
  const tool = {
    home,
    dataDir: home.path(".local/share/aegis-agent"),
    /** Everything that it has printed. */
    transcript: [],

    async raw(...args) {
      const result = await run(agentProgram, args, options);
      tool.transcript.push(result.stdout, result.stderr);
      return result;
    },

    start: (...args) => start(agentProgram, ["--json", ...args], options),

    /** Runs a command with --json, asserts its exit status, and returns its JSON. */
    async exits(status, ...args) {
      const result = await tool.raw("--json", ...args);
      assert.equal(result.status, status, `aegis-agent ${args.join(" ")} ended with ${result.status}\n${result.stdout}${result.stderr}`);
      return JSON.parse(result.stdout);
    },

    ok: (...args) => tool.exits(0, ...args),

    /** Runs a command that must fail, and returns its `{code, message}`. */
    refused: async (...args) => (await tool.exits(1, ...args)).error,
  };
  if (zip) await tool.ok("install", zip);
  return tool;
}

/** Sets an agent up, and gives its tool with the agent as `status` shows it. */
export async function hireTool(owner, name, settings, env) {
  const { agent } = await owner.ok(owner.setupArgs(name, settings));
  const zip = owner.home.path(`${name}.zip`);
  return Object.assign(await newTool(zip, env), { agent, zip });
}

export const RELAYED = ["--route", "gateway"];
