import { Channel } from "@tauri-apps/api/core";
import { backend } from "./commands";
import type { Reply, SessionEvent } from "./types";

/** One long operation's progress and questions, and the means to answer or cancel it. */
export class Session {
  readonly channel: Channel<SessionEvent>;

  constructor(listener: (event: SessionEvent) => void) {
    this.channel = new Channel(listener);
  }

  answer(reply: Reply): Promise<null> {
    return backend.answer(this.channel.id, reply);
  }

  cancel(): Promise<null> {
    return backend.cancel(this.channel.id);
  }
}
