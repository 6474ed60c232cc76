// Reads a signed transaction. Node.js has neither Keccak nor key recovery, so the chain does those.

const ECRECOVER = `0x${"1".padStart(40, "0")}`;

const toHex = (bytes) => `0x${bytes.toString("hex")}`;
const toNumber = (bytes) => BigInt(`0x0${bytes.toString("hex")}`);
const word = (number) => number.toString(16).padStart(64, "0");

/** The RLP item at the start of `bytes`: all of it, and what it holds. @param {Buffer} bytes */
function item(bytes) {
  const [first] = bytes;
  if (first < 0x80) return { whole: bytes.subarray(0, 1), body: bytes.subarray(0, 1) };
  const short = first - (first < 0xc0 ? 0x80 : 0xc0);
  const start = short < 56 ? 1 : short - 54;
  const end = start + (short < 56 ? short : Number(toNumber(bytes.subarray(1, start))));
  return { whole: bytes.subarray(0, end), body: bytes.subarray(start, end) };
}

/** @param {number | bigint} number */
function bigEndian(number) {
  const digits = number.toString(16);
  return Buffer.from(digits.length % 2 ? `0${digits}` : digits, "hex");
}

/** @param {0x80 | 0xc0} kind A string or a list. @param {Buffer} body */
function encode(kind, body) {
  if (kind === 0x80 && body.length === 1 && body[0] < 0x80) return body;
  const size = bigEndian(body.length);
  return Buffer.concat([
    Buffer.from(body.length < 56 ? [kind + body.length] : [kind + 55 + size.length, ...size]),
    body,
  ]);
}

/**
 * @param {import("./upstream.mjs").Upstream} node
 * @param {string} signed
 * @returns {Promise<{nonce: bigint, gas: bigint, call: {from: string, to?: string, value: string, data: string}}>}
 */
export async function decode(node, signed) {
  const bytes = Buffer.from(signed.slice(2), "hex");
  const type = bytes.subarray(0, bytes[0] < 0xc0 ? 1 : 0);
  const fields = [];
  for (let rest = item(bytes.subarray(type.length)).body; rest.length > 0;) {
    fields.push(item(rest));
    rest = rest.subarray(fields.at(-1).whole.length);
  }
  const [v, r, s] = fields.splice(-3).map(({ body }) => toNumber(body));
  const unsigned = fields.map(({ whole }) => whole);
  // EIP-155 puts a legacy transaction's chain id in v, and signs it with two empty fields.
  if (v >= 35n) unsigned.push(encode(0x80, bigEndian((v - 35n) / 2n)), Buffer.from([0x80, 0x80]));
  const parity = type.length > 0 ? v : (v + 1n) % 2n;

  const hash = await node.ask("web3_sha3", toHex(Buffer.concat([type, encode(0xc0, Buffer.concat(unsigned))])));
  const signer = await node.ask("eth_call", { to: ECRECOVER, data: hash + [27n + parity, r, s].map(word).join("") });

  const bodies = fields.map(({ body }) => body);
  const [gas, to, value, data] = bodies.slice(type.length === 0 ? 2 : type[0] === 1 ? 3 : 4);
  const call = {
    from: `0x${signer.slice(-40)}`,
    to: to.length > 0 ? toHex(to) : undefined,
    value: `0x${toNumber(value).toString(16)}`,
    data: toHex(data),
  };
  return { nonce: toNumber(bodies[type.length]), gas: toNumber(gas), call };
}
