// A website that sells by x402, with the reference middleware and facilitator.
import { createServer } from "node:http";

import { x402Facilitator } from "@x402/core/facilitator";
import { HTTPFacilitatorClient } from "@x402/core/server";
import { toFacilitatorEvmSigner } from "@x402/evm";
import { registerExactEvmScheme } from "@x402/evm/exact/facilitator";
import { ExactEvmScheme } from "@x402/evm/exact/server";
import { paymentMiddleware, x402ResourceServer } from "@x402/express";
import express from "express";
import { createWalletClient, http, publicActions } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { sepolia } from "viem/chains";

import { eth, newAddress, PRACTICE_CHAIN_ID } from "./chain.mjs";
import { listen } from "./process.mjs";

const NETWORK = `eip155:${PRACTICE_CHAIN_ID}`;
/** In base units: 0.01 USDC. */
export const PRICE = 10_000n;

const serve = async (app) => `http://127.0.0.1:${await listen(createServer(app))}`;
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64");

async function newFacilitator(chain) {
  const account = privateKeyToAccount(generatePrivateKey());
  await chain.setBalance({ address: account.address, value: eth("10") });
  const wallet = createWalletClient({ account, chain: sepolia, transport: http(chain.rpcUrl), pollingInterval: 50 }).extend(publicActions);
  const signer = toFacilitatorEvmSigner({ ...wallet, address: account.address });
  const facilitator = registerExactEvmScheme(new x402Facilitator(), { signer, networks: NETWORK });
  const app = express().use(express.json());
  app.get("/supported", (_, response) => response.json(facilitator.getSupported()));
  for (const step of ["verify", "settle"]) {
    app.post(`/${step}`, async ({ body }, response) => response.json(await facilitator[step](body.paymentPayload, body.paymentRequirements)));
  }
  return { facilitator, url: await serve(app) };
}

/**
 * `/report` is sold by version 2, and `/old` by version 1. Set `seller.serve(request, response)` to answer a paid
 * request for `/report` otherwise. `seller.app` takes further routes.
 */
export async function newSeller(chain, token) {
  const [{ facilitator, url }, payTo] = [await newFacilitator(chain), newAddress()];
  const extra = { name: await chain.read(token, "name() returns (string)"), version: "2" };
  const accepts = { scheme: "exact", network: NETWORK, payTo, price: { amount: String(PRICE), asset: token, extra } };
  const server = new x402ResourceServer(new HTTPFacilitatorClient({ url })).register(NETWORK, new ExactEvmScheme());
  const seller = { payTo, app: express(), serve: undefined, earned: () => chain.balanceOf(payTo, token) };

  seller.app.use(paymentMiddleware({ "GET /report": { accepts }, "POST /report": { accepts } }, server));
  seller.app.all("/report", express.text({ type: "*/*" }), (request, response) =>
    seller.serve ? seller.serve(request, response) : response.json({ forecast: "sunny", asked: request.method === "POST" ? request.body : null }),
  );

  // The middleware speaks only version 2, so this page is ours. The facilitator is still the reference one.
  seller.app.get("/old", async (request, response) => {
    const terms = { maxAmountRequired: String(PRICE), resource: `${seller.url}/old`, description: "", mimeType: "text/plain" };
    const offer = { scheme: "exact", network: "sepolia", payTo, asset: token, maxTimeoutSeconds: 60, extra, ...terms };
    const header = request.get("x-payment");
    const receipt = header && (await facilitator.settle(JSON.parse(Buffer.from(header, "base64")), offer));
    if (!receipt?.success) return response.status(402).json({ x402Version: 1, error: receipt?.errorReason ?? "", accepts: [offer] });
    return response.set("x-payment-response", encoded(receipt)).send("old news");
  });
  seller.url = await serve(seller.app);
  return seller;
}
