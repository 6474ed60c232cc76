#!/usr/bin/env node
// Stands in for the solc binary, which forge would otherwise download: the same compiler, from npm.
import { readFileSync } from "node:fs";
import solc from "solc";

if (process.argv.includes("--version")) {
  process.stdout.write(`solc, the solidity compiler commandline interface\nVersion: ${solc.version()}\n`);
} else {
  // The compiler takes its input on a small stack, which our sources overflow. What it asks for itself goes on the heap.
  const input = JSON.parse(readFileSync(0, "utf8"));
  const { sources } = input;
  input.sources = Object.fromEntries(Object.keys(sources).map((path) => [path, { urls: [path] }]));
  const read = (path) => ({ contents: sources[path]?.content ?? readFileSync(path, "utf8") });
  process.stdout.write(solc.compile(JSON.stringify(input), { import: read }));
}
