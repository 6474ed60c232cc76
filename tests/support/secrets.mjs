import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";

import { unzipSync } from "fflate";

import { BOT_TOKEN } from "./alerts.mjs";
import { filesUnder, PASSPHRASE } from "./home.mjs";

export const MANAGEMENT_KEY = "aegissa_onlyForTheseTests0123456789";
/** For the path of a URL. */
export const CREDENTIAL = "plantedCredential0123456789";

/** The secrets that tests plant, and every key in an owner's key files, handoffs and session files. */
export function secretsOf({ home }) {
  const secrets = { PASSPHRASE, MANAGEMENT_KEY, CREDENTIAL, BOT_TOKEN };
  for (const path of filesUnder(home.dir).filter((path) => /\.(key|zip)$|session[^/]*\.json$/.test(path))) {
    const bytes = readFileSync(path);
    const entries = bytes.subarray(0, 2).equals(Buffer.from("PK")) ? Object.values(unzipSync(bytes)) : [bytes];
    const keys = Buffer.concat(entries).toString().matchAll(/(?:^|(?:PRIVATE|API)_KEY=["']?|"privateKey": ?")(0x[0-9a-f]{64}|aegisrt_[\w-]{16,})/g);
    [...keys].forEach(([, key], index) => (secrets[`key ${index} of ${path}`] = key));
  }
  return secrets;
}

/** The files under `dir`, as `[path, bytes]`. */
export const contentsUnder = (dir) => filesUnder(dir).map((path) => [path, readFileSync(path)]);

/** The lines of an owner's log, which must be owner-only and not empty. */
export function logOf({ dataDir }) {
  const folder = join(dataDir, "logs");
  const files = filesUnder(folder).sort();
  assert.deepEqual([folder, ...files].map((path) => statSync(path).mode & 0o777), [0o700, ...files.map(() => 0o600)]);
  const lines = files.flatMap((path) => readFileSync(path, "utf8").split("\n")).filter(Boolean);
  assert.notEqual(lines.length, 0, "the log is empty");
  return lines;
}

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
