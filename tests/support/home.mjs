import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";

import { tools } from "./paths.mjs";
import { atEnd, freePort } from "./process.mjs";

export const PASSPHRASE = "a passphrase for these tests only";

/** An empty home folder, and an environment that reaches none of the developer's data, keychain or keys. */
export async function newHome() {
  const dir = mkdtempSync(join(tmpdir(), "aegis-owner-test-"));
  atEnd(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(AEGIS|XDG|DBUS|NODE_TEST)_/.test(name));
  return {
    dir,
    env: {
      npm_config_userconfig: join(homedir(), ".npmrc"),
      ...Object.fromEntries(inherited),
      HOME: dir,
      NO_PROXY: "127.0.0.1",
      no_proxy: "127.0.0.1",
      AEGIS_OWNER_PASSPHRASE: PASSPHRASE,
      AEGIS_OWNER_PRACTICE_TOOLS: process.env.AEGIS_OWNER_PRACTICE_TOOLS ?? join(tools, "practice"),
      // Without this the agent's tools call their vendor. Nothing listens here.
      AEGIS_API_URL: `http://127.0.0.1:${await freePort()}`,
    },
    path: (name) => join(dir, name),
    /** Writes text or bytes as they are, and anything else as JSON. Returns the path. */
    write(name, contents) {
      const raw = typeof contents === "string" || contents instanceof Uint8Array;
      writeFileSync(join(dir, name), raw ? contents : JSON.stringify(contents));
      return join(dir, name);
    },
  };
}

export function filesUnder(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}
