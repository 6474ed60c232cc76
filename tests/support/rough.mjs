// The practice network's rough proxy, which behaves like a public RPC. Its switches are listed where it is defined.
import { roughProxy as startProxy } from "../../crates/practice/src/rough.mjs";
import { atEnd } from "./process.mjs";

export { ROUGH } from "../../crates/practice/src/rough.mjs";

/** Gives `{url, switches, calls, requests}`, and runs until the test file ends. */
export async function roughProxy(target, switches) {
  const proxy = await startProxy(target, switches);
  atEnd(proxy.close);
  return proxy;
}
