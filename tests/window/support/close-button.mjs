// What a window manager sends when its close button is pressed. Xvfb has none, and xdotool can only destroy a window.
import assert from "node:assert/strict";
import { connect } from "node:net";

import { until } from "../../support/process.mjs";

const [INTERN_ATOM, SEND_EVENT, CLIENT_MESSAGE] = [16, 25, 33];
const REPLY_BYTES = 32;

const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const request = (opcode, body) => Buffer.concat([words(opcode | ((1 + body.length / 4) << 16)), body]);

/** Sends `WM_DELETE_WINDOW` to an X window. */
export async function pressCloseButton(display, window) {
  const socket = connect(`/tmp/.X11-unix/X${display}`);
  const read = (count) => until("the X server's reply", () => socket.read(count));

  async function atom(name) {
    const text = Buffer.from(name.padEnd(Math.ceil(name.length / 4) * 4, "\0"));
    socket.write(request(INTERN_ATOM, Buffer.concat([words(name.length), text])));
    const reply = await read(REPLY_BYTES);
    assert.equal(reply[0], 1, "the X server reports an error");
    return reply.readUInt32LE(8);
  }

  try {
    // Little-endian, version 11, no authorisation.
    socket.write(words("l".charCodeAt(0) | (11 << 16), 0, 0));
    const greeting = await read(8);
    assert.equal(greeting[0], 1, "the X server refuses the connection");
    await read(4 * greeting.readUInt16LE(6));
    const [protocols, deleteWindow] = [await atom("WM_PROTOCOLS"), await atom("WM_DELETE_WINDOW")];
    const event = [CLIENT_MESSAGE | (32 << 8), window, protocols, deleteWindow, 0, 0, 0, 0];
    socket.write(request(SEND_EVENT, words(window, 0, ...event)));
    // Its reply shows that the event has gone out.
    await atom("WM_PROTOCOLS");
  } finally {
    socket.destroy();
  }
}
