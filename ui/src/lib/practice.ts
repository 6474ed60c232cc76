import { backend } from "./backend";
import { Task } from "./task.svelte";

/** The practice network's start. The shell stops it at exit. */
export const practiceStart = new Task();

export function startPractice(): void {
  void practiceStart.run(backend.startPractice);
}
