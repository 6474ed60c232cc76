// A running `watch`, and the agents of a guarded fleet misbehaving.
import assert from "node:assert/strict";

import { concat } from "viem";

import { call, eth, newAddress, sendEth } from "./chain.mjs";
import { statusOf } from "./fleet.mjs";
import { PAYEE } from "./owner.mjs";

/** Starts a watch that looks every second, and waits until it is ready. */
export async function startWatch(owner, env) {
  const watch = owner.start(["watch", "--every", "1"], env);
  await watch.printed(/"watching".*\n/);
  const alerts = () => watch.output.stdout.split("\n").slice(1, -1).map(JSON.parse);
  /** Waits for the first alert that has these fields. */
  const alerted = (fields) =>
    watch.until(`an alert like ${JSON.stringify(fields)}`, () =>
      alerts().find((alert) => Object.entries(fields).every(([name, value]) => alert[name] === value)),
    );
  return { ...watch, alerts, alerted };
}

/** Has the agent of `account` pay from it. Its cap is 1 ETH a day. */
export async function pays(chain, account, amount) {
  await chain.setBalance({ address: account, value: eth("5") });
  const envelope = concat(["0xae915909", await chain.read(account, "permissionId() returns (bytes32)")]);
  const payment = call(account, "executeAsAgent(address,uint256,bytes)", [PAYEE, eth(amount), envelope]);
  const receipt = await chain.sendAsStranger(payment, (await statusOf(chain, account)).signer);
  assert.equal(receipt.status, "success");
}

export async function strays(chain, account) {
  return chain.sendAsStranger(sendEth(newAddress(), 1n), (await statusOf(chain, account)).signer);
}
