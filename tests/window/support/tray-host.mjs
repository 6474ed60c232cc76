// A stand-in for the part of a panel that shows tray icons: a StatusNotifierWatcher that says it has a host.
// No D-Bus tool can own a name and answer, so this speaks just enough of the wire format, little-endian only.
import { once } from "node:events";
import { connect } from "node:net";

import { atEnd, until } from "../../support/process.mjs";

const WATCHER = "org.kde.StatusNotifierWatcher";
const [CALL, RETURN] = [1, 2];
const FIELD = { path: 1, member: 3, replySerial: 5, destination: 6, sender: 7, signature: 8 };
const TYPE_OF_FIELD = { path: "o", member: "s", replySerial: "u", destination: "s", signature: "g" };

const aligned = (length, to) => Math.ceil(length / to) * to;
const padded = (bytes, to) => [...bytes, ...Array(aligned(bytes.length, to) - bytes.length).fill(0)];
const u32 = (value) => [0, 8, 16, 24].map((shift) => (value >>> shift) & 255);
const string = (text) => [...u32(text.length), ...Buffer.from(text), 0];
const signature = (text) => [text.length, ...Buffer.from(text), 0];
const WRITE = { o: string, s: string, u: u32, g: signature };

function encode(kind, serial, header, body) {
  const fields = Object.entries(header).reduce((bytes, [name, value]) => {
    const type = TYPE_OF_FIELD[name];
    return [...padded(bytes, 8), FIELD[name], ...signature(type), ...WRITE[type](value)];
  }, []);
  const head = ["l".charCodeAt(0), kind, 0, 1, ...u32(body.length), ...u32(serial), ...u32(fields.length), ...fields];
  return Buffer.from([...padded(head, 8), ...body]);
}

/** The first message in `bytes`, if it is whole. Its `fields` are those that hold a string. */
function decode(bytes) {
  if (bytes.length < 16) return undefined;
  const headEnd = 16 + bytes.readUInt32LE(12);
  const length = aligned(headEnd, 8) + bytes.readUInt32LE(4);
  if (bytes.length < length) return undefined;
  const fields = {};
  for (let at = 16; at < headEnd; at = aligned(at, 8)) {
    const type = String.fromCharCode(bytes[at + 2]);
    if (type === "g") at += 6 + bytes[at + 4];
    else if (type === "u") at += 8;
    else {
      const end = at + 8 + bytes.readUInt32LE(at + 4);
      fields[bytes[at]] = bytes.toString("utf8", at + 8, end);
      at = end + 1;
    }
  }
  return { kind: bytes[1], serial: bytes.readUInt32LE(8), fields, length };
}

/** Gives `icons`, the bus name of each program that has registered one, and `stop`. */
export async function trayHost(busAddress) {
  const [, kind, place] = /unix:(path|abstract)=([^,]+)/.exec(busAddress);
  const socket = connect(kind === "path" ? place : `\0${place}`).on("error", () => {});
  const stop = () => void socket.destroy();
  atEnd(stop);
  socket.write(`\0AUTH EXTERNAL ${Buffer.from(String(process.getuid())).toString("hex")}\r\n`);
  await once(socket, "data");
  socket.write("BEGIN\r\n");

  let [serial, returns, unread] = [0, 0, Buffer.alloc(0)];
  const icons = [];
  const send = (kind, header, body = []) => socket.write(encode(kind, ++serial, header, body));

  function answer({ serial, fields }) {
    const to = { replySerial: serial, destination: fields[FIELD.sender] };
    const member = fields[FIELD.member];
    if (member === "RegisterStatusNotifierItem") icons.push(to.destination);
    if (member === "Get") send(RETURN, { ...to, signature: "v" }, [...padded(signature("b"), 4), ...u32(1)]);
    else if (member === "GetAll") send(RETURN, { ...to, signature: "a{sv}" }, padded(u32(0), 8));
    else send(RETURN, to);
  }

  socket.on("data", (more) => {
    unread = Buffer.concat([unread, more]);
    for (let message; (message = decode(unread)); unread = unread.subarray(message.length)) {
      if (message.kind === CALL) answer(message);
      if (message.kind === RETURN) returns++;
    }
  });
  const bus = { path: "/org/freedesktop/DBus", destination: "org.freedesktop.DBus" };
  send(CALL, { ...bus, member: "Hello" });
  send(CALL, { ...bus, member: "RequestName", signature: "su" }, [...padded(string(WATCHER), 4), ...u32(0)]);
  await until("the tray host's name", () => returns === 2);
  return { icons, stop };
}
