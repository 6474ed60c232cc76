import { backend, type WatchState } from "./backend";

const EVERY_MS = 2000;

let states = $state.raw<WatchState[]>([]);
let readers = 0;
let timer: ReturnType<typeof setInterval> | undefined;

async function refresh(): Promise<void> {
  // What can't be read isn't watched.
  states = await backend.watchStates().catch(() => states.map((state) => ({ ...state, watched: false })));
}

/** Gives each agent's tripwires, and whether they are watched. Call it in a component: all of them share one poll. */
export function followWatch(): (agent: string) => WatchState | undefined {
  $effect(() => {
    if (readers++ === 0) {
      void refresh();
      timer = setInterval(() => void refresh(), EVERY_MS);
    }
    return () => {
      if (--readers === 0) clearInterval(timer);
    };
  });
  return (agent) => states.find((state) => state.agent === agent);
}
