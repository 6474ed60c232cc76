import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [svelte()],
  // The content security policy allows no data: URL.
  build: { assetsInlineLimit: 0, cssCodeSplit: false, modulePreload: false },
  test: { environment: "./tests/support/environment.ts" },
});
