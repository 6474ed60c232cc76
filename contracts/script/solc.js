#!/usr/bin/env node
// Stands in for the solc binary, which forge would otherwise download: the same compiler, from npm.
import { readFileSync } from "node:fs";
import solc from "solc";

if (process.argv.includes("--version")) {
  process.stdout.write(`solc, the solidity compiler commandline interface\nVersion: ${solc.version()}\n`);
} else {
  const readImport = (path) => ({ contents: readFileSync(path, "utf8") });
  process.stdout.write(solc.compile(readFileSync(0, "utf8"), { import: readImport }));
}
