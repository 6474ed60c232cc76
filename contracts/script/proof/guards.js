// Removes each guard in turn, in a copy, and fails unless some test then fails.
//
//   --only REGEX     only guards whose "path:line function: text" matches, such as ^src/hub/
//   --invariants     judge by the invariant test of the promises alone; this only reports, and never fails
//   --folder DIR     keep the copy and the results there, so that the next run goes on from this one
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../foundry.js";
import { instrument, SURVEY } from "./find-guards.js";
import { progress } from "./progress.js";
import { compileCopy } from "./scratch.js";

const INVARIANTS = "^invariant";
const PROMISES = "^invariant_everyPromise";
// These only choose words, which the property tests of crates/chain hold to a second implementation.
const WORDS = /^src\/(statements\/|\w+Words\.sol$)/;

const { values: options } = parseArgs({
  options: { only: { type: "string", default: "" }, invariants: { type: "boolean" }, folder: { type: "string" } },
});
// Guards whose removal changes nothing that a test could see, each with the reason.
const redundant = JSON.parse(readFileSync(new URL("redundant-guards.json", import.meta.url), "utf8"));

const sources = Object.entries(solidityIn("src")).filter(([path]) => !WORDS.test(path));
const { rewritten, guards } = instrument(Object.fromEntries(sources));
const chosen = guards.filter((guard) => new RegExp(options.only).test(labelOf(guard)));
if (chosen.length === 0) throw new Error(`no guard matches ${options.only}`);

// Under any other profile the tests deploy the release's bytes, which have every guard.
process.env.FOUNDRY_PROFILE = "quick";
const test = compileCopy({ folder: options.folder, replacements: rewritten });
const tests = solidityIn("test");
const surveys = progress(options.folder, "survey", [rewritten, tests]);
// Survivors aren't kept, and a new test undoes no catch. So after adding one, a run tries only what is still open.
const catches = options.invariants
  ? progress(options.folder, "caught-by-invariants", [rewritten, tests])
  : progress(options.folder, "caught", rewritten);

function solidityIn(folder) {
  const paths = readdirSync(join(root, folder), { recursive: true })
    .filter((path) => path.endsWith(".sol"))
    .map((path) => `${folder}/${path.replaceAll("\\", "/")}`);
  return Object.fromEntries(paths.sort().map((path) => [path, readFileSync(join(root, path), "utf8")]));
}

function labelOf({ path, line, name }) {
  return `${path}:${line} ${name}`;
}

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

/** Each unit test's name, and the guards that made a difference in it. It could notice the removal of no other. */
function survey() {
  const failing = unitResults(0).find(({ status }) => status !== "Success");
  if (failing) throw new Error(`${failing.name} fails with every guard in place: ${failing.reason}`);
  return unitResults(SURVEY).map(({ name, decoded_logs: logs }) => ({ name, ids: [...new Set(logs)].map(Number) }));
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
const units = options.invariants ? [] : (surveys.get("units") ?? surveys.set("units", survey()));

/** @returns {string | undefined} */
function catcherOf({ id }) {
  const earlier = catches.get(id);
  if (options.invariants) return earlier ?? catches.set(id, catcher(id, PROMISES));
  const names = units.filter(({ ids }) => ids.includes(id)).map(({ name }) => name);
  if (names.length === 0) return undefined;
  if (earlier === "setUp" || names.includes(earlier)) return earlier;
  return catches.set(id, catcher(id, `^(${names.join("|")})\\b`));
}

const counts = { caught: 0, redundant: 0, survived: 0 };
const problems = [];
for (const guard of chosen) {
  const label = labelOf(guard);
  const caughtBy = catcherOf(guard);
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

const { caught, survived } = counts;
console.log(`${chosen.length} of ${guards.length} guards: ${caught} caught, ${counts.redundant} redundant, ${survived} survived`);
if (!options.invariants && problems.length !== 0) {
  console.error(problems.join("\n"));
  process.exitCode = 1;
}
