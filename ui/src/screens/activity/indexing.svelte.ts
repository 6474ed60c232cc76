import { type ActivityFilter, backend, type Failure } from "../../lib/backend";
import { every, Live } from "../../lib/live.svelte";

const EVERY_MS = 8000;

export function blankFilter(agent: string): ActivityFilter {
  return { agent, kind: null, party: "", since: "", until: "", before: null };
}

/** Keeps an agent's stored activity up with the chain, or with no name everyone's. Create it in a component. */
export class Indexing {
  /** How many looks have ended, well or not. */
  rounds = $state(0);
  readonly #live: Live<string, null>;

  constructor(agent: () => string) {
    this.#live = new Live(agent, (name) => backend.indexActivity(name || null).finally(() => (this.rounds += 1)));
    every(EVERY_MS, () => {
      this.#live.poll();
    });
  }

  get failure(): Failure | undefined {
    return this.#live.failure;
  }
}
