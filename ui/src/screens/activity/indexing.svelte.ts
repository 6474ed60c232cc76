import { type ActivityFilter, backend, type Failure } from "../../lib/backend";
import { every, Live } from "../../lib/live.svelte";

const EVERY_MS = 8000;
const PROGRESS_MS = 1500;

export function blankFilter(agent: string): ActivityFilter {
  return { agent, kind: null, party: "", since: "", until: "", before: null };
}

/** Keeps an agent's stored activity up with the chain, or with no name everyone's. Create it in a component. */
export class Indexing {
  /** How many looks have ended, well or not. */
  rounds = $state(0);
  /** Rises whenever more may have been stored, in the middle of a long look too. */
  changes = $state(0);
  /** Whether the look that the owner asked for is under way. */
  retrying = $state(false);
  readonly #live: Live<string, boolean>;

  constructor(agent: () => string) {
    this.#live = new Live(agent, (name) => this.#look(name));
    every(EVERY_MS, () => {
      this.#live.poll();
    });
    $effect(() => {
      // A long read comes in turns, so that leaving the screen ends it.
      if (!this.#live.asking && this.#live.value === false) this.#live.poll();
    });
  }

  get failure(): Failure | undefined {
    return this.#live.failure;
  }

  /** Tries every gap again, now. */
  retry(): void {
    this.retrying = true;
    void this.#live.refresh();
  }

  async #look(name: string): Promise<boolean> {
    const retry = this.retrying;
    const progress = setInterval(() => (this.changes += 1), PROGRESS_MS);
    try {
      return await backend.catchUp(name || null, retry);
    } finally {
      clearInterval(progress);
      if (retry) this.retrying = false;
      this.rounds += 1;
      this.changes += 1;
    }
  }
}
