import { backend } from "./backend";
import { Task } from "./task.svelte";

/** The practice network's start. The shell stops it at exit. */
export const practiceStart = new Task();

export function startPractice(): void {
  void practiceStart.run(backend.startPractice);
}

/** An owner whose agents are all elsewhere gets it only on a screen that offers it. */
export async function startPracticeIfUsed(): Promise<void> {
  if (await backend.usesPractice().catch(() => true)) startPractice();
}
