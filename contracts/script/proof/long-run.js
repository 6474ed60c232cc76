// Runs the invariant tests of the promises with one seed after another, on every core, and prints what they did in all.
//
//   --calls N        how many calls to make at least (1,000,000)
//   --first-seed N   to explore further, or to repeat a failure (1)
//   --jobs N         how many seeds to run at once (one for each core)
//   --folder DIR     keep the compiled copy there
import { availableParallelism } from "node:os";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { compileCopies } from "./scratch.js";

const { values: options } = parseArgs({
  options: {
    calls: { type: "string", default: "1000000" },
    "first-seed": { type: "string", default: "1" },
    jobs: { type: "string", default: String(availableParallelism()) },
    folder: { type: "string" },
  },
});
const [wanted, firstSeed, jobs] = ["calls", "first-seed", "jobs"].map((name) => {
  if (!/^[1-9]\d*$/.test(options[name])) throw new Error(`--${name} must be a whole number above zero`);
  return Number(options[name]);
});

/** @type {(path: string) => boolean} */
const keeps = (path) => !path.endsWith(".t.sol") || basename(path) === "Campaigns.t.sol";
// One seed in many may miss a rare action, so the sums are judged here instead.
process.env.PROOF_ADDS_UP = "true";
const tests = compileCopies({ folder: options.folder, keeps }, jobs);
const startedAt = Date.now();
/** @type {Map<string, number>} */
const totals = new Map();
let [calls, callsPerSeed, nextSeed] = [0, 0, firstSeed];

/** @param {(typeof tests)[number]} test */
async function runSeeds(test) {
  do {
    const seed = nextSeed++;
    const args = ["--match-test", "^invariant_everyPromise", "--fuzz-seed", String(seed), "-vv"];
    const { status, stdout, stderr } = await test(args);
    const made = [...stdout.matchAll(/^\[PASS\].*calls: (\d+)/gm)].reduce((sum, [, count]) => sum + Number(count), 0);
    if (status !== 0 || made === 0) {
      console.error(`${stdout}${stderr}\nSeed ${seed} failed.`);
      process.exitCode = 1;
      return;
    }
    [calls, callsPerSeed] = [calls + made, made];
    for (const [, what, count] of stdout.matchAll(/^ {2}(.+): (\d+)$/gm)) {
      totals.set(what, (totals.get(what) ?? 0) + Number(count));
    }
    console.log(`seed ${seed}: ${calls} calls so far`);
  } while (!process.exitCode && (nextSeed - firstSeed) * callsPerSeed < wanted);
}

await Promise.all(tests.map(runSeeds));
if (!process.exitCode) {
  for (const [what, count] of totals) console.log(`${String(count).padStart(8)} ${what}`);
  const missed = [...totals].find(([, count]) => count === 0);
  if (missed) throw new Error(`vacuous: never ${missed[0]}`);
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  console.log(`Every promise held through ${calls} calls, seeds ${firstSeed} to ${nextSeed - 1}, in ${seconds} s.`);
}
