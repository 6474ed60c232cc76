// Removes each guard in turn, in a copy, and fails unless some test then fails.
//
//   --only REGEX     only guards whose "path:line function: text" matches
//   --invariants     judge by the invariant test of the promises alone; this only reports, and never fails
//   --folder DIR     keep the copy there, so that the next run compiles less
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../foundry.js";
import { instrument, SURVEY } from "./find-guards.js";
import { compileCopy } from "./scratch.js";

const INVARIANTS = "^invariant";
const PROMISES = "^invariant_everyPromise";

const { values: options } = parseArgs({
  options: { only: { type: "string", default: "" }, invariants: { type: "boolean" }, folder: { type: "string" } },
});
// Guards whose removal changes nothing that a test could see, each with the reason.
const redundant = JSON.parse(readFileSync(new URL("redundant-guards.json", import.meta.url), "utf8"));

const paths = readdirSync(join(root, "src"), { recursive: true })
  .filter((path) => path.endsWith(".sol"))
  .map((path) => `src/${path.replaceAll("\\", "/")}`)
  // These only choose words, which the property tests of crates/chain hold to a second implementation.
  .filter((path) => !path.startsWith("src/statements/"))
  .sort();
const { rewritten, guards } = instrument(
  Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), "utf8")])),
);
const test = compileCopy({ folder: options.folder, replacements: rewritten });

function without(id, args) {
  const prevrandao = `0x${id.toString(16).padStart(64, "0")}`;
  // The switches cost gas, so the benchmark's ceilings say nothing here.
  return test(["--block-prevrandao", prevrandao, "--no-match-contract", "GasBenchmark", ...args], {
    FOUNDRY_FUZZ_SHOW_LOGS: "true",
  });
}

function unitResults(id) {
  const { stdout, stderr } = without(id, ["--no-match-test", INVARIANTS, "--json", "-vv"]);
  if (!stdout.startsWith("{")) throw new Error(stdout + stderr);
  return Object.values(JSON.parse(stdout)).flatMap((suite) =>
    Object.entries(suite.test_results).map(([signature, result]) => ({ ...result, name: signature.split("(")[0] })),
  );
}

/** Returns a function from a guard to the tests in which it made a difference. No other could notice its removal. */
function surveyUnitTests() {
  const failing = unitResults(0).find(({ status }) => status !== "Success");
  if (failing) throw new Error(`${failing.name} fails with every guard in place: ${failing.reason}`);
  const usable = unitResults(SURVEY).map(({ name, decoded_logs: logs }) => ({ name, ids: new Set(logs) }));
  return ({ id }) => {
    const names = usable.filter(({ ids }) => ids.has(String(id))).map(({ name }) => name);
    return names.length === 0 ? undefined : `^(${names.join("|")})\\b`;
  };
}

/** The first test to fail without the guard, and why. A run that merely did less than usual has caught nothing. */
function catcher(id, pattern) {
  const { status, stdout, stderr } = without(id, ["--match-test", pattern, "--fail-fast"]);
  if (status === 0) return undefined;
  const failures = [...stdout.matchAll(/^\[FAIL:? ?(.*?)\](?:\n\t.*)*\s+(\w+)\(/gm)];
  if (failures.length === 0) throw new Error(stdout + stderr);
  const failure = failures.find(([, reason]) => !reason.startsWith("vacuous"));
  return failure && (options.invariants ? failure[1] : failure[2]);
}

if (options.invariants && without(0, ["--match-test", PROMISES]).status !== 0) {
  throw new Error("the invariant test fails with every guard in place");
}
const testsFor = options.invariants ? () => PROMISES : surveyUnitTests();
const counts = { caught: 0, redundant: 0, survived: 0 };
const problems = [];
for (const guard of guards) {
  const label = `${guard.path}:${guard.line} ${guard.name}`;
  if (!new RegExp(options.only).test(label)) continue;
  const pattern = testsFor(guard);
  const caughtBy = pattern && catcher(guard.id, pattern);
  const excuse = redundant[guard.path]?.[guard.name];
  const outcome = caughtBy ? "caught" : excuse ? "redundant" : "survived";
  counts[outcome] += 1;
  console.log(`${outcome.padEnd(9)} ${label}${caughtBy ? `  <- ${caughtBy}` : ""}`);
  if (outcome === "survived") problems.push(`no test needs ${label}`);
  if (caughtBy && excuse) problems.push(`listed as redundant, but needed: ${label}`);
}
for (const [path, excuses] of Object.entries(redundant)) {
  for (const name of Object.keys(excuses)) {
    const exists = guards.some((guard) => guard.path === path && guard.name === name);
    if (!exists) problems.push(`listed as redundant, but not in the source: ${path} ${name}`);
  }
}

console.log(`${counts.caught} caught, ${counts.redundant} redundant, ${counts.survived} survived`);
if (!options.invariants && problems.length !== 0) {
  console.error(problems.join("\n"));
  process.exitCode = 1;
}
