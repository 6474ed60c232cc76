// The emulated wallets of tests/devices. Their owner approves everything until told otherwise.
import assert from "node:assert/strict";
import { join } from "node:path";

import { root } from "./paths.mjs";
import { start } from "./process.mjs";

/** `kind` is "ledger" or "trezor". There is one port for a Trezor, so a second one waits for the first to end. */
export async function emulatedWallet(kind) {
  const rig = start(join(root, "tests/devices/run"), [kind]);
  const { env, address, controlUrl } = JSON.parse(await rig.printed(/^\{.*\n/m));

  async function control(path, options) {
    const response = await fetch(controlUrl + path, options);
    const state = await response.json();
    assert.ok(response.ok, state.error);
    return state;
  }
  const prompts = async () => (await control("/answered")).prompts;

  return {
    env,
    address,
    prompts,
    approvals: async () => (await prompts()).filter(({ outcome }) => outcome === "approved").length,
    /** Takes `answers`, of which the last repeats, and a Ledger's `blindSigning`. */
    set: (settings) => control("/", { method: "POST", body: JSON.stringify(settings) }),
    stop: rig.stop,
  };
}
