import { execFile, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { root } from "../foundry.js";

/**
 * @typedef {object} Copy
 * @property {string} [folder] Where to keep the copy and its compiler cache. Without it, the copy is temporary.
 * @property {Record<string, string>} [replacements] Content to write over it, by path.
 * @property {(path: string) => boolean} [keeps] Which files to copy, and so to compile.
 */

/** @typedef {{status: number | null, stdout: string, stderr: string}} Result */

/** @type {string[]} */
const temporary = [];
process.on("exit", () => temporary.forEach((folder) => rmSync(folder, { recursive: true })));

/**
 * Compiles a copy of the project, and returns a function that runs `forge test` there on one thread.
 * @param {Copy} copy
 * @returns {(args: string[], env?: Record<string, string>) => Result}
 */
export function compileCopy(copy) {
  const cwd = compile(copy);
  return (args, env) => node(cwd, "forge.js", testArguments(cwd, args), env);
}

/**
 * The same with `count` functions, which may run at once. Each has a folder of its own, since forge rewrites its cache.
 * @param {Copy} copy
 * @param {number} count
 * @returns {((args: string[]) => Promise<Result>)[]}
 */
export function compileCopies(copy, count) {
  const compiled = compile(copy);
  return Array.from({ length: count }, () => {
    const cwd = temporaryFolder();
    cpSync(compiled, cwd, { recursive: true, filter: (path) => path !== join(compiled, "node_modules") });
    linkModules(cwd);
    return (args) =>
      new Promise((done) => {
        const command = [join(cwd, "script", "forge.js"), ...testArguments(cwd, args)];
        execFile(process.execPath, command, { cwd, maxBuffer: 2 ** 30 }, (error, stdout, stderr) => {
          done({ status: error ? 1 : 0, stdout, stderr });
        });
      });
  });
}

/** @param {Copy} copy */
function compile({ folder, replacements = {}, keeps = () => true }) {
  const cwd = folder ? resolve(folder) : temporaryFolder();
  mkdirSync(cwd, { recursive: true });
  const marker = join(cwd, ".proof-copy");
  if (readdirSync(cwd).length !== 0 && !existsSync(marker)) throw new Error(`${cwd} holds other files`);
  writeFileSync(marker, "");

  for (const entry of ["src", "test", "script", "releases", "foundry.toml", "package.json"]) {
    rmSync(join(cwd, entry), { recursive: true, force: true });
    cpSync(join(root, entry), join(cwd, entry), { recursive: true, filter: keeps });
  }
  linkModules(cwd);
  for (const [path, content] of Object.entries(replacements)) writeFileSync(join(cwd, path), content);

  const build = node(cwd, "forge.js", ["build"]);
  if (build.status !== 0) throw new Error(build.stdout + build.stderr);

  // Forge asks the compiler for its version at every start, and loading it takes longer than most tests.
  const version = node(cwd, "solc.js", ["--version"]).stdout;
  writeFileSync(join(cwd, "script", "solc.js"), `#!/usr/bin/env node\nprocess.stdout.write(${JSON.stringify(version)});\n`);
  return cwd;
}

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "aegis-proof-"));
  temporary.push(folder);
  return folder;
}

/** @param {string} cwd */
function linkModules(cwd) {
  if (!existsSync(join(cwd, "node_modules"))) symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"), "junction");
}

/** @type {(cwd: string, args: string[]) => string[]} */
function testArguments(cwd, args) {
  // Forge would replay an earlier failure in place of the run that was asked for.
  for (const kind of ["fuzz", "invariant"]) rmSync(join(cwd, "cache", kind), { recursive: true, force: true });
  return ["test", "--threads", "1", ...args];
}

/** @type {(cwd: string, script: string, args: string[], env?: Record<string, string>) => Result} */
function node(cwd, script, args, env) {
  const options = { cwd, encoding: "utf8", maxBuffer: 2 ** 30, env: { ...process.env, ...env } };
  const result = spawnSync(process.execPath, [join(cwd, "script", script), ...args], options);
  if (result.error) throw result.error;
  return result;
}
