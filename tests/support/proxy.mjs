// A JSON-RPC proxy on loopback, to put TLS in front of a server or to interfere with chosen requests.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";

import { newHome } from "./home.mjs";
import { listen, run } from "./process.mjs";

/** A certificate for 127.0.0.1, and the environment that makes our command, Python and Node trust it. */
export async function newCertificate() {
  const folder = await newHome();
  async function issue(name, options) {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", "-days", "2", "-subj", `/CN=${name}`, "-out", `${name}.pem`, ...key, ...options];
    const { status, stderr } = await run("openssl", args, { cwd: folder.dir });
    assert.equal(status, 0, stderr);
  }
  await issue("authority", ["-addext", "keyUsage=critical,keyCertSign"]);
  await issue("server", [
    ...["-CA", "authority.pem", "-CAkey", "authority.key"],
    ...["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"],
  ]);
  const authority = folder.path("authority.pem");
  return {
    key: readFileSync(folder.path("server.key")),
    cert: readFileSync(folder.path("server.pem")),
    env: { SSL_CERT_FILE: authority, REQUESTS_CA_BUNDLE: authority, NODE_EXTRA_CA_CERTS: authority },
  };
}

/**
 * Forwards to `target`, whatever the path, and over TLS if given a certificate.
 * Set `proxy.on[method] = async (request, forward) => ({result})` to answer a method otherwise, or `proxy.on.any`
 * for all the rest. A reply with `status` is that HTTP status, and a handler that throws drops the connection.
 */
export async function rpcProxy(target, certificate) {
  const proxy = { on: {} };

  async function answer(request) {
    async function forward() {
      const headers = { "content-type": "application/json" };
      return (await fetch(target, { method: "POST", headers, body: JSON.stringify(request) })).json();
    }
    const reply = await ((proxy.on[request.method] ?? proxy.on.any)?.(request, forward) ?? forward());
    return { jsonrpc: "2.0", id: request.id, ...reply };
  }

  async function serve(incoming, outgoing) {
    try {
      const body = await json(incoming);
      const reply = Array.isArray(body) ? await Promise.all(body.map(answer)) : await answer(body);
      outgoing.statusCode = [reply].flat().find(({ status }) => status)?.status ?? 200;
      outgoing.setHeader("content-type", "application/json").end(JSON.stringify(reply));
    } catch {
      outgoing.destroy();
    }
  }

  const { key, cert } = certificate ?? {};
  const server = certificate ? https.createServer({ key, cert }, serve) : http.createServer(serve);
  proxy.url = `${certificate ? "https" : "http"}://127.0.0.1:${await listen(server)}`;
  return proxy;
}
