// Compiles the contracts into artifacts/, which git ignores, and fails unless they equal the release that the app embeds
// and the tests deploy.
//
//   --release   replace that release with them, which is right only until it has shipped
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { ADAPTERS, DEPLOYMENT, STOPS } from "./deployment.js";
import { forge, root } from "./foundry.js";
import { knownArtifact } from "./known.js";

const MAX_CODE_BYTES = 24_576;
const RELEASE = "releases/v2";

const { values: options } = parseArgs({ options: { release: { type: "boolean" } } });

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const compiled = (name) => readJson(join(root, "out", "release", `${name}.sol`, `${name}.json`));

/** The compiler keys immutables by syntax node, and numbers the nodes of one file in the order of their declaration. */
function immutables({ name, args }, references) {
  const slots = Object.values(references ?? {});
  if (slots.length !== args.length) throw new Error(`${name} must keep each argument in one immutable`);
  return Object.fromEntries(args.map((arg, index) => [arg, slots[index].map(({ start }) => start)]));
}

function artifact(contract) {
  const { name } = contract;
  const { abi, bytecode, deployedBytecode } = compiled(name);
  // They answer these too, through their fallbacks.
  if (name === "AgentAccount") abi.push(...compiled("IToolViews").abi);
  if (name === "Hub") abi.push(...compiled("IReader").abi);
  const size = (deployedBytecode.object.length - 2) / 2;
  console.log(`${name}: ${size} of ${MAX_CODE_BYTES} bytes`);
  if (size > MAX_CODE_BYTES) {
    console.error(`${name} is too large to deploy`);
    process.exitCode = 1;
  }
  return {
    abi,
    bytecode: bytecode.object,
    deployedBytecode: deployedBytecode.object,
    immutables: immutables(contract, deployedBytecode.immutableReferences),
  };
}

/** An ABI doesn't name an enum's members. An indented enum belongs to the contract that its file is named after. */
function enums() {
  const paths = readdirSync(join(root, "src"), { recursive: true }).filter((path) => path.endsWith(".sol"));
  const entries = paths.sort().flatMap((path) => {
    const source = readFileSync(join(root, "src", path), "utf8").replace(/\/\/.*|\/\*[^]*?\*\//g, "");
    return [...source.matchAll(/^( *)enum (\w+) \{([^}]*)\}/gm)].map(([, indent, name, members]) => [
      indent ? `${basename(path, ".sol")}.${name}` : name,
      members.match(/\w+/g),
    ]);
  });
  return Object.fromEntries(entries);
}

/** The files that differ between two folders, or that only one has. */
function differences(...folders) {
  const names = new Set(folders.flatMap((folder) => readdirSync(folder)));
  const content = (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  return [...names].filter((name) => new Set(folders.map((folder) => content(join(folder, name)))).size > 1);
}

process.env.FOUNDRY_PROFILE = "release";
if (forge(["build", "src"]) !== 0) process.exit(1);

const folder = join(root, "artifacts");
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
const contracts = [...DEPLOYMENT, STOPS, ...ADAPTERS].map((contract) => [contract.name, artifact(contract)]);
const creationCodes = Object.fromEntries(contracts.map(([name, { bytecode }]) => [name, bytecode]));
const known = readJson(join(root, "known.json"));
const tables = [
  ["Known", knownArtifact(known.public, creationCodes)],
  ["KnownInPractice", knownArtifact(known.practice, creationCodes)],
];
const files = [["deployment", DEPLOYMENT], ["enums", enums()], ...tables, ...contracts];
for (const [name, content] of files) writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(content, null, 2)}\n`);

const release = join(root, RELEASE);
if (options.release && !process.exitCode) {
  rmSync(release, { recursive: true, force: true });
  cpSync(folder, release, { recursive: true });
}
const stale = differences(folder, release);
if (stale.length !== 0) {
  console.error(`${RELEASE} isn't what the source compiles to: ${stale.join(", ")}. See "Releases" in docs/contracts.md.`);
  process.exitCode = 1;
}
