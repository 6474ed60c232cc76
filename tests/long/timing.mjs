import { setTimeout as sleep } from "node:timers/promises";

const LATENCY_MS = 100;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * Runs `work` with 100 ms added to each of `proxy`'s round trips. Returns when the last request for `goal`, or
 * for anything, was answered, and how many round trips in a row led to that.
 */
export async function timed(proxy, work, goal) {
  let [answered, reached, requests] = [0, undefined, 0];
  const began = performance.now();
  proxy.on.any = async ({ method }, forward) => {
    const trips = answered + 1;
    requests += 1;
    await sleep(LATENCY_MS / 2);
    const reply = await forward();
    await sleep(LATENCY_MS / 2);
    answered = Math.max(answered, trips);
    if (!goal || method === goal) reached = { trips: goal ? trips : answered, ms: Math.round(performance.now() - began) };
    return reply;
  };
  const result = await work();
  proxy.on = {};
  return { ...reached, requests, result };
}
