import { type Failure, type Progress, type Question, type Reply, Session, toFailure } from "./backend";

/** A call to the backend that the owner started and can watch, answer and cancel. */
export class Task {
  running = $state(false);
  /** Whether the latest run has ended well. */
  succeeded = $state(false);
  progress = $state.raw<Progress>();
  /** The latest progress that named one of an order's steps. */
  reached = $state.raw<Progress & { step: number }>();
  question = $state.raw<Question>();
  failure = $state.raw<Failure>();
  #session: Session | undefined;

  /** Gives `undefined` if the operation failed, or if another is still running. */
  async run<T>(operation: (session: Session) => Promise<T>): Promise<T | undefined> {
    if (this.running) return undefined;
    const session = new Session((event) => {
      if (this.#session !== session) return;
      if ("question" in event) {
        this.question = event.question;
        return;
      }
      const { step } = (this.progress = event.progress);
      if (step !== null) this.reached = { ...event.progress, step };
    });
    this.#session = session;
    [this.running, this.succeeded] = [true, false];
    this.progress = this.reached = this.failure = undefined;
    try {
      const result = await operation(session);
      this.succeeded = true;
      return result;
    } catch (thrown) {
      this.failure = toFailure(thrown);
      return undefined;
    } finally {
      this.running = false;
      this.#session = this.question = undefined;
    }
  }

  answer(reply: Reply): void {
    this.question = undefined;
    void this.#session?.answer(reply);
  }

  cancel(): void {
    this.question = undefined;
    void this.#session?.cancel();
  }
}
