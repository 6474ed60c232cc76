import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");
export const tools = join(root, ".tools");
export const packages = join(root, "tests/node_modules");

const platform = `${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
/** The folder that holds Foundry's `anvil` or `cast`. */
export const foundryBin = (name) => join(packages, `@foundry-rs/${name}-${platform}/bin`);

const { AEGIS_TEST_PROGRAMS, CARGO_TARGET_DIR = "target" } = process.env;
const programs = resolve(root, AEGIS_TEST_PROGRAMS ?? join(CARGO_TARGET_DIR, "debug"));
export const cliProgram = join(programs, "aegis-owner");
export const agentProgram = join(programs, "aegis-agent");
export const nexusEncoder = join(programs, "examples/encode");
export const emptyWindow = join(programs, "examples/empty_window");
export const desktopProgram = join(programs, "aegis-owner-desktop");
