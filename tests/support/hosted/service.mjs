// A stand-in for the hosted service, on loopback, that writes to an anvil. The released `aegis init` runs against it.
import { randomUUID } from "node:crypto";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

import { verifyMessage } from "viem";
import { generateSiweNonce, parseSiweMessage, validateSiweMessage } from "viem/siwe";

import { listen } from "../process.mjs";
import { MANAGEMENT_KEY } from "../secrets.mjs";
import { hostedContracts, newId } from "./chain.mjs";

export { MANAGEMENT_KEY };

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Its `faults`: `loseReply` is a pattern for requests that are carried out but not answered, once each;
 * `down` fails everything; `pending` keeps mints waiting; `failOnChain` reports revocations that it doesn't make;
 * `dropRecipients` mints without them; `grantor` mints in another's name.
 */
export async function hostedService(chain, certificate) {
  const contracts = await hostedContracts(chain);
  const service = { contracts, agents: [], accounts: [], policies: [], permissions: [], tokens: [], faults: {} };
  const [nonces, lost] = [new Set(), new Set()];

  const add = (rows, row) => rows[rows.push({ id: randomUUID(), ...row }) - 1];
  function find(rows, id, key = "id") {
    const row = rows.find((row) => row[key] === id);
    if (!row) throw new Refusal(404, "not found");
    return row;
  }

  async function mint(row) {
    const { constraints } = find(service.policies, row.policy_id).definition;
    const limits = service.faults.dropRecipients ? { ...constraints, allowedRecipients: [] } : constraints;
    const agent = find(service.agents, row.agent_id).onchain_registry_id;
    const id = await contracts.mint(agent, limits, row.valid_until, service.faults.grantor);
    Object.assign(row, { onchain_token_id: id, minted_at: new Date().toISOString() });
  }

  const routes = {
    "POST auth/nonce": () => ({ nonce: [...nonces.add(generateSiweNonce())].at(-1) }),
    async "POST auth/verify"({ body: { message, signature } }) {
      const fields = parseSiweMessage(message);
      const valid = nonces.delete(fields.nonce) && validateSiweMessage({ message: fields, domain: new URL(service.url).host });
      if (!valid || !(await verifyMessage({ address: fields.address, message, signature }))) throw new Refusal(401, "invalid signature");
      service.tokens.push(`token-${randomUUID()}`);
      service.lastSignature = signature;
      return { token: service.tokens.at(-1) };
    },
    "GET agents": () => service.agents,
    "POST agents": ({ body }) => add(service.agents, { ...body, status: "active" }),
    "GET agents/ID": ({ id }) => find(service.agents, id),
    "POST agents/ID/register-onchain": ({ id }) => Object.assign(find(service.agents, id), { onchain_registry_id: newId() }),
    "GET agents/ID/smart-account": ({ id }) => ({ smart_account: find(service.accounts, id, "agent_id") }),
    async "POST agents/ID/deploy-smart-account"({ id, body }) {
      const address = await contracts.deployAccount(body.owner_address, body.signer_address, find(service.agents, id).onchain_registry_id);
      return add(service.accounts, { agent_id: id, account_address: address });
    },
    "GET agents/ID/doctor": () => ({ ready: true, checks: [] }),
    "GET policies": () => ({ policies: service.policies }),
    "POST policies": ({ body }) => add(service.policies, { ...body, status: "draft" }),
    "GET policies/ID": ({ id }) => find(service.policies, id),
    "POST policies/ID/activate": ({ id }) => Object.assign(find(service.policies, id), { status: "active", onchain_hash: newId() }),
    "GET permissions": ({ query }) => service.permissions.filter((row) => [...query].every(([key, value]) => row[key] === value)),
    "POST permissions": ({ body }) => add(service.permissions, { ...body, status: "active" }),
    "GET permissions/ID": ({ id }) => find(service.permissions, id),
    async "POST permissions/ID/mint"({ id }) {
      if (service.faults.pending) return { status: "mint_pending" };
      await mint(find(service.permissions, id));
      return find(service.permissions, id);
    },
    async "DELETE permissions/ID"({ id }) {
      const row = find(service.permissions, id);
      if (row.status === "revoked") service.permissions.splice(service.permissions.indexOf(row), 1);
      else if (!service.faults.failOnChain) await contracts.revoke(row.onchain_token_id);
      row.status = "revoked";
    },
  };

  async function serve(request, reply) {
    const { pathname, searchParams: query } = new URL(request.url, service.url);
    const [id] = /[0-9a-f-]{36}/.exec(pathname) ?? [];
    const route = `${request.method} ${pathname.replace("/api/v1/", "").replace(id, "ID")}`;
    const { "x-api-key": key, authorization } = request.headers;
    try {
      if (service.faults.down) throw new Refusal(503, "down for maintenance");
      const known = key === MANAGEMENT_KEY || service.tokens.some((token) => authorization === `Bearer ${token}`);
      if (!known && !route.includes("auth/")) throw new Refusal(401, `unknown key ${key}`);
      if (!routes[route]) throw new Refusal(404, "no such route");
      const result = await routes[route]({ id, query, body: JSON.parse((await text(request)) || "null") });
      if (service.faults.loseReply?.test(route) && !lost.has(route) && lost.add(route)) return reply.destroy();
      reply.writeHead(result === undefined ? 204 : 200, { "content-type": "application/json" }).end(JSON.stringify(result));
    } catch ({ status = 500, message }) {
      reply.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: message }));
    }
  }

  const server = certificate ? https.createServer({ key: certificate.key, cert: certificate.cert }, serve) : http.createServer(serve);
  service.url = `${certificate ? "https" : "http"}://127.0.0.1:${await listen(server)}`;
  return service;
}

/** The arguments that have `service` make an agent for the practice wallet. */
export const createArgs = (service, name, policyFile, wallet = "practice") => [
  ...["hosted", "create", name, "--network", "practice", "--wallet", wallet],
  ...["--policy", policyFile, "--api-url", service.url],
];
