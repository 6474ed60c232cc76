// Runs the invariant test of the promises with one seed after another, and prints what the runs did in all.
//
//   --calls N        how many calls to make at least (1,000,000)
//   --first-seed N   to explore further, or to repeat a failure (1)
//   --folder DIR     keep the compiled copy there
import { parseArgs } from "node:util";
import { compileCopy } from "./scratch.js";

const { values: options } = parseArgs({
  options: {
    calls: { type: "string", default: "1000000" },
    "first-seed": { type: "string", default: "1" },
    folder: { type: "string" },
  },
});
const [wanted, firstSeed] = ["calls", "first-seed"].map((name) => {
  if (!/^[1-9]\d*$/.test(options[name])) throw new Error(`--${name} must be a whole number above zero`);
  return Number(options[name]);
});

const test = compileCopy({ folder: options.folder });
const totals = new Map();
let calls = 0;
for (let seed = firstSeed; calls < wanted; seed += 1) {
  const { status, stdout, stderr } = test(["--match-contract", "^Promises$", "--fuzz-seed", String(seed), "-vv"]);
  const made = stdout.match(/^\[PASS\].*calls: (\d+)/m);
  if (status !== 0 || !made) {
    console.error(`${stdout}${stderr}\nSeed ${seed} failed.`);
    process.exit(1);
  }
  calls += Number(made[1]);
  for (const [, what, count] of stdout.matchAll(/^ {2}(.+): (\d+)$/gm)) {
    totals.set(what, (totals.get(what) ?? 0) + Number(count));
  }
  console.log(`seed ${seed}: ${calls} calls so far`);
}
for (const [what, count] of totals) console.log(`${String(count).padStart(8)} ${what}`);
console.log(`Every promise held through ${calls} calls.`);
