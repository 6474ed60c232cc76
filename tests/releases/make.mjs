// Saves this version's fixture beside this file, unless there is one. Usage: node tests/releases/make.mjs
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { eth, sendEth } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { run } from "../support/process.mjs";
import { beginChain, GATEWAY_PORT, placeGuardian } from "./world.mjs";

test("make the fixture", async () => {
  const ledger = await emulatedWallet("ledger");
  const owner = await newOwner(ledger.env);
  const folder = join(import.meta.dirname, (await owner.raw(["--version"])).stdout.trim().split(" ")[1]);
  mkdirSync(folder);
  const began = Math.floor(Date.now() / 1000) - 10;
  const chain = await beginChain(began, ledger.address);
  const firstBlock = (await chain.getBlockNumber()) + 1n;

  placeGuardian(owner);
  await owner.ok(["network", "add", "own", "--rpc-url", chain.rpcUrl]);
  const limit = { asset: "native", maxPerTx: "0.1 ETH", maxDaily: "0.5 ETH", maxTotal: "2 ETH", askFrom: "0.05 ETH" };
  const policy = payerPolicy({ limit, duration: { validUntil: "2099-12-31T00:00:00Z" } });
  const settings = { policy, network: "own", wallet: "ledger", fund: ["1 ETH"], gateway: `http://127.0.0.1:${GATEWAY_PORT}` };
  const agent = await owner.hire("payer", { ...settings, flags: ["--keep-key", "--agent-gas", "0.2 ETH", "--deposit", "0.01 ETH"] });
  await owner.ok(owner.setupArgs("frozen", settings));
  await agent.does(sendEth(PAYEE, eth("0.01")));
  for (const args of [
    ["freeze", "frozen"],
    ["holds", "add", agent.requestFile(sendEth(PAYEE, eth("0.06")))],
    ["labels", "note", "payer", "Pays the shop"],
    ["labels", "contact", PAYEE, "The shop"],
    ["lists", "set", "shops", PAYEE, "--agent", "payer"],
    ["tripwires", "payer", "--burst", "freeze"],
  ]) {
    await owner.ok(args);
  }

  const transactions = [];
  for (let blockNumber = firstBlock; blockNumber <= (await chain.getBlockNumber()); blockNumber++) {
    const { timestamp, transactions: [hash] } = await chain.getBlock({ blockNumber });
    transactions.push({ at: Number(timestamp), signed: await chain.request({ method: "eth_getRawTransactionByHash", params: [hash] }) });
  }
  // An order that is signed, and that the chain never sees.
  await chain.setAutomine(false);
  await owner.exits(3, ["fund", "payer", "0.25 ETH", "--signing", "direct", "--wait", "1"]);

  const answers = {};
  for (const line of ["activity", "status", "holds list", "lists list", "labels contacts", "wallet list"]) {
    answers[line] = await owner.ok(line.split(" "));
  }
  // Closing the last connection folds the write-ahead log in.
  await run("python3", ["-c", "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA wal_checkpoint'); db.close()", join(owner.dataDir, "journal.sqlite")]);
  cpSync(owner.dataDir, join(folder, "data"), { recursive: true, filter: (path) => !/\/locks$|\.key$/.test(path) });
  cpSync(agent.zip, join(folder, "payer.zip"));
  writeFileSync(join(folder, "chain.json"), `${JSON.stringify({ began, transactions }, null, 1)}\n`);
  writeFileSync(join(folder, "answers.json"), `${JSON.stringify(answers, null, 1)}\n`);
});
