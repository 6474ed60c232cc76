// Two real ERC-4337 bundlers. Each function returns the plain HTTP URL of a running one.
import { join } from "node:path";

import { english, generateMnemonic, generatePrivateKey, mnemonicToAccount, privateKeyToAddress } from "viem/accounts";

import { connect, ENTRY_POINT, eth } from "./chain.mjs";
import { newHome } from "./home.mjs";
import { packages } from "./paths.mjs";
import { freePort, start } from "./process.mjs";
import { rpcProxy } from "./proxy.mjs";

async function serve(home, script, args, url) {
  const loopback = join(import.meta.dirname, "loopback.cjs");
  // No inherited environment: both take hosted services from it.
  const options = { cwd: home.dir, env: { HOME: home.dir } };
  const bundler = start(process.execPath, ["--require", loopback, join(packages, script), ...args], options);
  await bundler.until("the bundler answers", () =>
    connect(url)
      .getChainId()
      .catch(() => false),
  );
  return url;
}

/** MetaMask's test bundler, which enforces ERC-7562's rules for validation. */
export async function strictBundler(chain) {
  const [home, port] = [await newHome(), await freePort()];
  const mnemonic = generateMnemonic(english);
  const { address } = mnemonicToAccount(mnemonic);
  await chain.setBalance({ address, value: eth("100") });
  // It asks for logs from the block after the newest, which anvil alone takes for an error.
  const node = await rpcProxy(chain.rpcUrl);
  node.on.eth_getLogs = async (_, forward) => {
    const reply = await forward();
    return /BlockOutOfRange/.test(reply.error?.message) ? { result: [] } : reply;
  };
  const config = home.write("config.json", {
    network: node.url,
    port: String(port),
    entryPoint: ENTRY_POINT,
    mnemonic: home.write("mnemonic", mnemonic),
    beneficiary: address,
    unsafe: false,
    minBalance: "1",
    maxBundleGas: 5_000_000,
    autoBundleInterval: 0,
    autoBundleMempoolSize: 0,
  });
  const script = "@metamask/test-bundler/dist/bundler/exec.js";
  return serve(home, script, ["--config", config, "--auto"], `http://127.0.0.1:${port}/rpc`);
}

/** Pimlico's production bundler. Its own ERC-7562 checks don't work on anvil. */
export async function alto(chain, entryPoint = ENTRY_POINT) {
  const [home, port] = [await newHome(), await freePort()];
  const [executor, utility] = [generatePrivateKey(), generatePrivateKey()];
  for (const key of [executor, utility]) {
    await chain.setBalance({ address: privateKeyToAddress(key), value: eth("100") });
  }
  const config = home.write("config.json", {
    "rpc-url": chain.rpcUrl,
    port,
    entrypoints: entryPoint,
    "executor-private-keys": executor,
    "utility-private-key": utility,
    "safe-mode": false,
    "block-time": 400,
    "log-level": "warn",
  });
  return serve(home, "@pimlico/alto/esm/cli/alto.js", ["--config", config], `http://127.0.0.1:${port}`);
}
