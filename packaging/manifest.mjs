// Usage: node packaging/manifest.mjs FOLDER VERSION URL NOTES_FILE
// Prints the updater's latest.json for the signed packages in FOLDER, which are to be served under URL.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [folder, version, url, notesFile] = process.argv.slice(2);
const prefix = `aegis-owner-${version}-`;
const signatures = readdirSync(folder).filter((name) => name.startsWith(prefix) && name.endsWith(".sig"));
if (signatures.length === 0) throw new Error(`${folder} has no signed package of version ${version}.`);

const platforms = signatures.map((name) => [
  name.slice(prefix.length).split(".")[0],
  { url: `${url}/${name.replace(/\.sig$/, "")}`, signature: readFileSync(join(folder, name), "utf8") },
]);
console.log(JSON.stringify({ version, notes: readFileSync(notesFile, "utf8"), platforms: Object.fromEntries(platforms) }, null, 2));
