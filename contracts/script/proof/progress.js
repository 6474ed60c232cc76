import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Results that outlast a run, in a file in `folder`. Without a folder they last for this run.
 * @param {string | undefined} folder
 * @param {string} name
 * @param {unknown} inputs What they depend on. Those of any other inputs are dropped.
 */
export function progress(folder, name, inputs) {
  const path = folder && join(folder, `${name}.json`);
  const fingerprint = createHash("sha256").update(JSON.stringify(inputs)).digest("hex");
  const saved = path && existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  /** @type {Record<string, any>} */
  const results = saved.fingerprint === fingerprint ? saved.results : {};
  return {
    /** @type {(key: string | number) => any} */
    get: (key) => results[key],
    /** @type {<T>(key: string | number, result: T) => T} */
    set(key, result) {
      results[key] = result;
      if (path) {
        // A run may be killed at any moment.
        writeFileSync(`${path}.new`, JSON.stringify({ fingerprint, results }));
        renameSync(`${path}.new`, path);
      }
      return result;
    },
  };
}
