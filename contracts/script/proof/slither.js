// Runs Slither, which must be on the PATH, on src/ with the compiler from npm. Arguments go to Slither.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "../foundry.js";

const paths = readdirSync(join(root, "src"), { recursive: true }).filter((path) => path.endsWith(".sol"));
const sources = paths.map((path) => [`src/${path}`, { content: readFileSync(join(root, "src", path), "utf8") }]);
const settings = {
  remappings: ["solady/=node_modules/solady/src/"],
  evmVersion: "cancun",
  optimizer: { enabled: true },
  outputSelection: { "*": { "*": ["abi", "devdoc", "userdoc", "evm.bytecode", "evm.deployedBytecode"], "": ["ast"] } },
};
// Beside foundry.toml, Slither would ask forge for a compiler to download.
const folder = mkdtempSync(join(tmpdir(), "slither-"));
for (const name of ["src", "node_modules"]) symlinkSync(join(root, name), join(folder, name));
const input = join(folder, "input.json");
writeFileSync(input, JSON.stringify({ language: "Solidity", sources: Object.fromEntries(sources), settings }));

const compiler = ["--compile-force-framework", "solc-json", "--solc", join(root, "script/solc.js")];
const args = [input, ...compiler, "--filter-paths", "node_modules", ...process.argv.slice(2)];
const { status, error } = spawnSync("slither", args, { cwd: folder, stdio: "inherit" });
rmSync(folder, { recursive: true });
if (error) throw error;
process.exitCode = status ?? 1;
