import { forge } from "./foundry.js";

process.exitCode = forge(process.argv.slice(2));
