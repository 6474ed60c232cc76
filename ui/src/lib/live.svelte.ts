import { type Failure, toFailure } from "./backend";

const TYPING_PAUSE_MS = 200;

/** The backend's answer about some input, asked again whenever that changes. Create it in a component. */
export class Live<Input, Answer> {
  value = $state.raw<Answer>();
  failure = $state.raw<Failure>();
  asking = $state(false);
  readonly #ask: () => Promise<Answer>;
  #latest = 0;

  constructor(input: () => Input, ask: (input: Input) => Promise<Answer>) {
    const fingerprint = $derived(JSON.stringify([input()]));
    let asked: string | undefined;
    this.#ask = () => {
      asked = fingerprint;
      return ask(input());
    };
    $effect(() => {
      const pause = fingerprint && this.#latest > 0 ? TYPING_PAUSE_MS : 0;
      const timer = setTimeout(() => {
        if (asked !== fingerprint) void this.refresh();
      }, pause);
      return () => {
        clearTimeout(timer);
      };
    });
  }

  /** Asks now, unless an answer is on its way. */
  poll(): void {
    if (!this.asking) void this.refresh();
  }

  /** Asks now. A slow answer never overwrites a newer one. */
  async refresh(): Promise<Answer | undefined> {
    const turn = ++this.#latest;
    this.asking = true;
    let answer: Answer | undefined;
    let failure: Failure | undefined;
    try {
      answer = await this.#ask();
    } catch (thrown) {
      failure = toFailure(thrown);
    }
    if (turn === this.#latest) {
      this.asking = false;
      this.value = answer;
      this.failure = failure;
    }
    return answer;
  }
}

/** Calls `action` every so often, while the component is shown. */
export function every(milliseconds: number, action: () => void): void {
  $effect(() => {
    const timer = setInterval(action, milliseconds);
    return () => {
      clearInterval(timer);
    };
  });
}
