// The shell's commands. Only this folder imports Tauri.

import type { Overview, OwnerError } from "./types";

export * from "./commands";
export * from "./defaults";
export * from "./session";
export type * from "./types";

/** Match on `code`, and show `message`. */
export type Failure = OwnerError;

/** What a command threw. Tauri's own errors are bare text. */
export function toFailure(thrown: unknown): Failure {
  const isOurs = typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown;
  return isOurs ? (thrown as Failure) : { code: "window", message: String(thrown) };
}

/** The shell asks for this one as the page starts. */
export const { firstOverview } = window as { firstOverview?: Promise<Overview> };
