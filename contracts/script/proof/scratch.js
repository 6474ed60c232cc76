import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { root } from "../foundry.js";

/**
 * Compiles a copy of the project, with `replacements` (content by path) written over it, and returns a function that
 * runs `forge test` there on one thread. The copy is temporary, unless `folder` names a place to keep its compiler cache.
 */
export function compileCopy({ folder, replacements = {} }) {
  const cwd = folder ? resolve(folder) : mkdtempSync(join(tmpdir(), "aegis-proof-"));
  if (!folder) process.on("exit", () => rmSync(cwd, { recursive: true }));
  mkdirSync(cwd, { recursive: true });
  const marker = join(cwd, ".proof-copy");
  if (readdirSync(cwd).length !== 0 && !existsSync(marker)) throw new Error(`${cwd} holds other files`);
  writeFileSync(marker, "");

  for (const entry of ["src", "test", "script", "foundry.toml", "package.json"]) {
    rmSync(join(cwd, entry), { recursive: true, force: true });
    cpSync(join(root, entry), join(cwd, entry), { recursive: true });
  }
  if (!existsSync(join(cwd, "node_modules"))) {
    symlinkSync(join(root, "node_modules"), join(cwd, "node_modules"), "junction");
  }
  for (const [path, content] of Object.entries(replacements)) writeFileSync(join(cwd, path), content);

  const node = (script, args, env) => {
    const options = { cwd, encoding: "utf8", maxBuffer: 2 ** 30, env: { ...process.env, ...env } };
    const result = spawnSync(process.execPath, [join(cwd, "script", script), ...args], options);
    if (result.error) throw result.error;
    return result;
  };
  const build = node("forge.js", ["build"]);
  if (build.status !== 0) throw new Error(build.stdout + build.stderr);

  // Forge asks the compiler for its version at every start, and loading it takes longer than most tests.
  const version = node("solc.js", ["--version"]).stdout;
  writeFileSync(join(cwd, "script", "solc.js"), `#!/usr/bin/env node\nprocess.stdout.write(${JSON.stringify(version)});\n`);

  return (args, env) => {
    // Forge would replay an earlier failure in place of the run that was asked for.
    for (const kind of ["fuzz", "invariant"]) rmSync(join(cwd, "cache", kind), { recursive: true, force: true });
    return node("forge.js", ["test", "--threads", "1", ...args], env);
  };
}
