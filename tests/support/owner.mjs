// The owner's side: the `aegis-owner` command in a home folder of its own.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";

import { installAgent } from "./agent.mjs";
import { connect } from "./chain.mjs";
import { newHome } from "./home.mjs";
import { cliProgram } from "./paths.mjs";
import { freePort, run, start } from "./process.mjs";

export const PAYEE = "0x1111111111111111111111111111111111111111";
/** The practice network's own deployments. */
export const VERSION_1 = "v1-0x814c0158a76cf1cdbc8277781f872ffda58839f00ede8ed1173dfe666fd0e0ff";
export const VERSION_2 = VERSION_1.replace("v1", "v2");

/** A policy file that pays PAYEE up to 10 USDC at a time and 30 a day, but for what is given here. */
export function payerPolicy({ limit = {}, constraints = {}, ...rest } = {}) {
  const usdcLimit = { asset: "USDC", maxPerTx: "10 USDC", maxDaily: "30 USDC", ...limit };
  return {
    actions: ["transfer"],
    assets: { tokens: [usdcLimit.asset], protocols: [] },
    constraints: { assetLimits: [usdcLimit], allowedRecipients: [PAYEE], ...constraints },
    ...rest,
  };
}

/** A policy file that swaps up to 50 USDC at a time and 200 a day for WETH, but for what is given here. */
export function traderPolicy(limit = {}) {
  return {
    actions: ["swap"],
    assets: { tokens: ["USDC", "WETH"], protocols: ["uniswap-v3"] },
    constraints: {
      assetLimits: [
        { asset: "USDC", maxPerTx: "50 USDC", maxDaily: "200 USDC", ...limit },
        { asset: "WETH", maxPerTx: "0.02 WETH", maxDaily: "0.08 WETH" },
      ],
    },
  };
}

/** `env` is added to every command's environment, and `globalFlags` to its arguments. */
export async function newOwner(env = {}, globalFlags = []) {
  const home = await newHome();
  const dataDir = home.path("data");
  const options = (extra) => ({ cwd: home.dir, env: { ...home.env, ...env, ...extra } });
  let written = 0;

  const owner = {
    home,
    dataDir,
    program: cliProgram,
    /** Everything that the commands have printed. */
    transcript: [],

    /** Runs the command with exactly these arguments, after --data-dir. */
    async raw(args, extraEnv) {
      const result = await run(owner.program, ["--data-dir", dataDir, ...globalFlags, ...args], options(extraEnv));
      owner.transcript.push(result.stdout, result.stderr);
      return result;
    },

    /** Starts a command with --json --yes, and doesn't wait for it. */
    start: (args, extraEnv) =>
      start(owner.program, ["--data-dir", dataDir, ...globalFlags, "--json", "--yes", ...args], options(extraEnv)),

    /** Runs a command with --json --yes, asserts its exit status, and returns its JSON. */
    async exits(status, args, extraEnv) {
      const result = await owner.raw(["--json", "--yes", ...args], extraEnv);
      const report = `aegis-owner ${args.join(" ")} ended with ${result.status}\n${result.stdout}${result.stderr}`;
      assert.equal(result.status, status, report);
      return JSON.parse(result.stdout);
    },

    ok: (args, extraEnv) => owner.exits(0, args, extraEnv),

    /** Runs a command that must fail, and returns its `{code, message}`. */
    async refused(args, extraEnv) {
      const { error } = await owner.exits(1, args, extraEnv);
      assert.match(error.code, /^[a-z][a-z0-9_]+$/);
      assert.match(error.message, /\w \w/);
      return error;
    },

    async status(name) {
      const { agents } = await owner.ok(["status", name]);
      assert.equal(agents.length, 1);
      return agents[0];
    },

    explain: (name, requestFile) => owner.ok(["explain", name, "--request-file", requestFile]),

    /** Takes the database away, with the log that may hold all of its pages. Returns what puts it back. */
    setJournalAside() {
      const [journal, aside] = [`${dataDir}/journal.sqlite`, home.path("aside.sqlite")];
      function move(from, to) {
        for (const suffix of ["", "-wal", "-shm"]) {
          rmSync(to + suffix, { force: true });
          if (existsSync(from + suffix)) renameSync(from + suffix, to + suffix);
        }
      }
      move(journal, aside);
      return () => move(aside, journal);
    },

    /** New agents on the practice network are made on the last of these from now on. */
    makeAgentsOn(...deployments) {
      const file = `${dataDir}/networks.json`;
      const saved = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
      mkdirSync(dataDir, { recursive: true, mode: 0o700 });
      writeFileSync(file, JSON.stringify({ ...saved, practice: { ...saved.practice, deployments } }), { mode: 0o600 });
    },

    /** The address of one of the practice network's venues. */
    async venue(id) {
      const { networks } = await owner.ok(["network", "list"]);
      return networks.find(({ name }) => name === "practice").venues.find((venue) => venue.id === id).address;
    },

    /** The address of this computer's guardian on a network. */
    guardian: async (network = "practice") =>
      (await owner.ok(["guardian", "status", "--network", network])).guardians[0].address,

    /** A new file in the owner's home. */
    file: (contents) => home.write(`file-${++written}.json`, contents),

    /** The arguments of a `setup`. `flags` come last. */
    setupArgs(name, settings = {}) {
      const { policy = payerPolicy(), network = "practice", wallet = "practice", flags = [] } = settings;
      const { out = home.path(`${name}.zip`), fund = ["100 USDC"] } = settings;
      return [
        ...["setup", name, "--network", network, "--wallet", wallet, "--policy", owner.file(policy), "--out", out],
        ...["--gateway", settings.gateway ?? home.env.AEGIS_API_URL, "--allow-simulation"],
        ...fund.flatMap((amount) => ["--fund", amount]),
        ...flags,
      ];
    },

    /** Sets an agent up, and installs its handoff with the released tools. */
    async hire(name, settings) {
      const setup = await owner.ok(owner.setupArgs(name, settings));
      return { setup, ...(await installAgent(settings?.out ?? home.path(`${name}.zip`), env)) };
    },

    /** Runs `gateway` where this owner's handoffs expect it. */
    async gatewayUp() {
      const server = owner.start(["gateway", "--port", new URL(home.env.AEGIS_API_URL).port]);
      return { ...JSON.parse(await server.printed(/^.*\n/)), server };
    },

    /** The rows of `activity` with these flags. */
    activity: async (...flags) => (await owner.ok(["activity", ...flags])).rows,

    /** Runs `practice up`, and returns the line that it prints, a client for the chain, and the process. */
    async practiceUp(flags) {
      const server = owner.start(["practice", "up", ...(flags ?? ["--port", String(await freePort())])]);
      const [line] = await server.printed(/^.*\n/);
      const ready = JSON.parse(line);
      return { ...ready, chain: connect(ready.rpcUrl), server };
    },
  };
  return owner;
}
