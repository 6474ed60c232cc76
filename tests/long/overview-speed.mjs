// Times the state of many agents, and pages of much activity. Run it with scripts/bench.
import assert from "node:assert/strict";
import { test } from "node:test";

import { bareChain } from "../support/chain.mjs";
import { guardedFleet } from "../support/fleet.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { cliProgram } from "../support/paths.mjs";
import { run } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { median, timed } from "./timing.mjs";

const RUNS = 5;
// Payments a minute apart, shared among the agents, to 200 payees.
const FILL = `
import json, sqlite3, sys
path, count, payee = sys.argv[1], int(sys.argv[2]), sys.argv[3]
db = sqlite3.connect(path)
agents = [row[0] for row in db.execute("SELECT id FROM agents")]
amounts = json.dumps([{"asset": {"address": "0x" + "00" * 20, "symbol": "ETH", "decimals": 18}, "units": "0x1"}])
db.execute("DELETE FROM activity")
db.executemany(
    "INSERT INTO activity (source, network, agent_id, at, block, kind, what, text, party, amounts, hash)"
    " VALUES (?, 'many', ?, ?, ?, 'action', 'pay', 'Paid 1 wei to', ?, ?, ?)",
    ((n, agents[n % len(agents)], 1700000000 + 60 * n, n, payee if n % 7 == 0 else "0x%040d" % (n % 199 + 1), amounts, "0x%064x" % n) for n in range(count)),
)
db.commit()
`;
const MEASURE = `
import json, os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
assert status == 0
print(json.dumps([round((time.perf_counter() - began) * 1000), round(usage.ru_maxrss / 1024)]))
`;

async function python(script, ...args) {
  const { status, stdout, stderr } = await run("python3", ["-c", script, ...args]);
  assert.equal(status, 0, stderr);
  return stdout;
}

async function fleet(count) {
  const [owner, chain] = [await newOwner(), await bareChain(31001)];
  const proxy = await rpcProxy(chain.rpcUrl);
  await guardedFleet(owner, chain, { network: "many", count, rpcUrl: proxy.url });
  return { owner, proxy };
}

test("the full state of many agents", async () => {
  const rows = [];
  for (const [agents, mostTrips] of [[50, 3], [500, 6]]) {
    const { owner, proxy } = await fleet(agents);
    const runs = [];
    while (runs.length < RUNS) runs.push(await timed(proxy, () => owner.ok(["status"])));
    assert.equal(runs[0].result.agents.filter(({ state }) => state === "active").length, agents);
    const trips = Math.max(...runs.map((it) => it.trips));
    rows.push({ agents, trips, mostTrips, requests: runs[0].requests, ms: median(runs.map(({ ms }) => ms)) });
  }
  console.table(rows);
  assert.ok(rows.every(({ trips, mostTrips }) => trips <= mostTrips));
});

test("a page of activity, among 1,000 rows and among 100,000", async () => {
  const { owner } = await fleet(10);
  const cases = {
    "the first page": [],
    "a page near the end": ["--before", `${1700000000 + 60 * 100}.0`],
    "one agent's": ["agent-3"],
    "one payee's": ["--party", PAYEE],
    "denials, of which there are none": ["--kind", "denial"],
    "export, all rows": ["--csv", owner.home.path("all.csv"), "--replace"],
  };
  const table = Object.fromEntries(Object.keys(cases).map((name) => [name, {}]));
  for (const count of [1_000, 100_000]) {
    await python(FILL, `${owner.dataDir}/journal.sqlite`, String(count), PAYEE);
    for (const [name, flags] of Object.entries(cases)) {
      const command = [cliProgram, "--data-dir", owner.dataDir, "--json", "activity", "--offline", ...flags];
      const runs = [];
      while (runs.length < (name.startsWith("export") ? 1 : RUNS)) runs.push(JSON.parse(await python(MEASURE, ...command)));
      table[name][`ms ${count}`] = median(runs.map(([ms]) => ms));
      table[name][`MB ${count}`] = Math.max(...runs.map(([, megabytes]) => megabytes));
    }
  }
  console.table(table);
  for (const [name, row] of Object.entries(table)) {
    assert.ok(name.startsWith("export") || row["ms 100000"] <= 2 * row["ms 1000"], name);
    assert.ok(row["MB 100000"] <= 1.25 * row["MB 1000"], name);
  }
});
