import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import svelte from "eslint-plugin-svelte";
import globals from "globals";
import ts from "typescript-eslint";

export default defineConfig(
  globalIgnores([
    ".tools",
    "target",
    "contracts/{cache,out}",
    "src-tauri/gen",
    "ui/dist",
    // Generated from the shell's commands.
    "ui/src/lib/backend/{commands,defaults,types}.ts",
  ]),
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error" } },
  { ignores: ["ui/src/**"], languageOptions: { globals: globals.nodeBuiltin }, rules: { "prefer-const": "error" } },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["ui/**/*.{ts,svelte}"], extends: [ts.configs.strict] },
  { files: ["ui/{src,tests}/**"], extends: [svelte.configs.recommended], languageOptions: { globals: globals.browser } },
  { files: ["ui/src/**/*.svelte", "ui/{src,tests}/**/*.svelte.ts"], languageOptions: { parserOptions: { parser: ts.parser } } },
);
