import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs forge and returns its exit status. The package's own launcher always exits with 0. */
export function forge(args) {
  const arch = process.arch === "x64" ? "amd64" : process.arch;
  const manifest = createRequire(import.meta.url).resolve(`@foundry-rs/forge-${process.platform}-${arch}/package.json`);
  const windows = process.platform === "win32";
  const env = { ...process.env, FOUNDRY_SOLC: join(root, "script", windows ? "solc.cmd" : "solc.js") };
  const binary = join(dirname(manifest), "bin", windows ? "forge.exe" : "forge");
  const { status, error } = spawnSync(binary, args, { cwd: root, env, stdio: "inherit" });
  if (error) throw error;
  return status ?? 1;
}
