import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { filesUnder } from "./home.mjs";

/** The files under `dir`, as `[path, bytes]`. */
export const contentsUnder = (dir) => filesUnder(dir).map((path) => [path, readFileSync(path)]);

/** Asserts that no secret is in any of `places`, which are `[name, text or bytes]`. A key is sought in every form. */
export function assertNoSecret(secrets, places) {
  assert.notEqual(places.length, 0);
  for (const [name, secret] of Object.entries(secrets)) {
    assert.ok(secret.length >= 16, `${name} is too short to look for`);
    const hex = /^0x([0-9a-f]{64})$/i.exec(secret)?.[1];
    const forms = hex ? [hex.toLowerCase(), hex.toUpperCase(), Buffer.from(hex, "hex")] : [secret];
    for (const [place, contents] of places) {
      const bytes = Buffer.from(contents);
      assert.ok(!forms.some((form) => bytes.includes(form)), `${name} is in ${place}`);
    }
  }
}
