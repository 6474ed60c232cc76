// Stands in for the shell below the generated commands. A call waits until the test answers it.

import type { Channel } from "@tauri-apps/api/core";
import { mockIPC } from "@tauri-apps/api/mocks";
import { flushSync } from "svelte";
import { afterEach, beforeEach, onTestFinished, vi } from "vitest";

interface Call {
  args: Record<string, unknown>;
  answer: (result?: unknown) => Promise<void>;
  fail: (code: string) => Promise<void>;
  /** Through the channel that is the argument of that name. */
  send: (message: unknown, channel?: string) => Promise<void>;
}

let made: [command: string, call: Call][] = [];

beforeEach(() => {
  made = [];
  vi.useFakeTimers();
  mockIPC((command, payload) => {
    const args = payload as Call["args"];
    return new Promise((resolve, reject) => {
      const call: Call = {
        args,
        answer: (result = null) => after(() => resolve(result)),
        fail: (code) => after(() => reject({ code, message: `It failed: ${code}.` })),
        send: (message, channel = "channel") => after(() => (args[channel] as Channel).onmessage(message)),
      };
      made.push([command, call]);
    });
  });
});
afterEach(() => void vi.clearAllTimers());

export const calls = (command: string): Call[] => made.filter(([name]) => name === command).map(([, call]) => call);

/** By default, the latest. */
export function call(command: string, index = -1): Call {
  const found = calls(command).at(index);
  if (!found) throw new Error(`No such call of ${command}, among: ${made.map(([name]) => name).join(", ")}`);
  return found;
}

/** Runs effects and promises, and moves the stopped clock on. */
export async function pass(milliseconds = 0): Promise<void> {
  flushSync();
  await vi.advanceTimersByTimeAsync(milliseconds);
}

function after(action: () => void): Promise<void> {
  action();
  return pass();
}

/** Gives what `create` made, and the means to close its component before the test ends. */
export function inComponent<T>(create: () => T): [T, close: () => void] {
  let created!: T;
  const close = $effect.root(() => void (created = create()));
  onTestFinished(close);
  return [created, close];
}

export class Box<T> {
  value: T;

  constructor(value: T) {
    this.value = $state(value);
  }
}

/** A view with only the fields that the test is about. */
export const some = <T>(fields: Partial<NoInfer<T>>): T => fields as T;

export const money = (text: string, units = "1") => ({ text, units });
