import type { Environment } from "vitest/runtime";

/** No document, but modules are compiled as for the page: on a server, Svelte's effects never run. */
export default {
  name: "page",
  viteEnvironment: "client",
  setup(global) {
    global.window = global;
    return { teardown: () => undefined };
  },
} satisfies Environment;
