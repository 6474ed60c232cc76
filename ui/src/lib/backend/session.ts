import { Channel, invoke } from "@tauri-apps/api/core";
import type { Progress, Question } from "./types";

export type SessionEvent = { progress: Progress } | { question: Question };
export type Reply = { text: string } | "onDevice";

/** One long operation's progress and questions, and the means to answer or cancel it. */
export class Session {
  readonly channel: Channel<SessionEvent>;

  constructor(listener: (event: SessionEvent) => void) {
    this.channel = new Channel(listener);
  }

  answer(reply: Reply): Promise<null> {
    return invoke("answer", { session: this.channel.id, reply });
  }

  cancel(): Promise<null> {
    return invoke("cancel", { session: this.channel.id });
  }
}
