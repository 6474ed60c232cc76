// How many times an owner presses a button to read and approve a typical setup in words.
import assert from "node:assert/strict";
import { test } from "node:test";

import { eth, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { newOwner } from "../support/owner.mjs";
import { sepoliaLike } from "../support/sepolia.mjs";

// A Nano's letters differ in width, so other addresses can fill a page fewer.
const DEVICES = {
  "Ledger Nano S Plus": {
    wallet: "ledger",
    model: "nanosp",
    ceilings: { statement: 10, ETH: 7, USDC: 7, handoff: 7 },
  },
  "simulated Trezor Model One": {
    wallet: "trezor",
    model: "one",
    ceilings: { statement: 7, ETH: 4, USDC: 4, handoff: 4 },
  },
};

for (const [name, { wallet, model, ceilings }] of Object.entries(DEVICES)) {
  test(`one token, one recipient, funds and a handoff on a ${name}`, async (t) => {
    const [device, chain] = await Promise.all([emulatedWallet(wallet, { model }), sepoliaLike()]);
    t.after(() => device.stop());
    const owner = await newOwner(device.env);
    await chain.setBalance({ address: device.address, value: eth("10") });
    await chain.giveUsdc(device.address, usdc("1000"));
    await owner.ok(["network", "set", "sepolia", "--rpc-url", chain.rpcUrl, "--agent-rpc-url", chain.rpcUrl]);
    await owner.ok(["wallet", "add", wallet]);
    // The first setup deploys the contracts and pays the guardian.
    await owner.ok(owner.setupArgs("first", { network: "sepolia", wallet, fund: [] }));

    await device.set({ forget: true });
    await owner.ok(owner.setupArgs("typical", { network: "sepolia", wallet }));
    const presses = (await device.prompts()).map((prompt) => prompt.presses);
    const steps = Object.keys(ceilings);
    const each = presses.map((count, index) => `${steps[index]} ${count}`).join(", ");
    t.diagnostic(`${presses.reduce((sum, count) => sum + count)} presses: ${each}`);

    assert.equal(presses.length, steps.length);
    for (const [index, step] of steps.entries()) {
      assert.ok(presses[index] > 0 && presses[index] <= ceilings[step], `${step} took ${presses[index]} presses`);
    }
  });
}
