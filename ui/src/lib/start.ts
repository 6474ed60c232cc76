// The first frame has the agents in it, and everything else waits for that frame.

import { backend, firstOverview, type Overview } from "./backend";

/** A network that takes longer gets a spinner. */
const PATIENCE_MS = 150;

let first = firstOverview;
let arrived: Overview | undefined;

/** The first answer, if it came in time for the first frame and nobody has taken it yet. */
export const earlyOverview = (): Overview | undefined => first && arrived;

/** The answer that was asked for as the page loaded, and after that a fresh one each time. */
export function nextOverview(): Promise<Overview> {
  const overview = first ?? backend.overview();
  first = undefined;
  return overview;
}

export function whenWorthDrawing(): Promise<unknown> {
  const loaded = Promise.allSettled([first?.then((overview) => (arrived = overview)), document.fonts.load("1em 'Inter Variable'")]);
  return Promise.race([loaded, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
}

/** Resolves once what is on the page now has been drawn. A hidden window draws nothing, and isn't waited for. */
export function drawn(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 1000);
  });
}
