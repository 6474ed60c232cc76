import type { FieldCheck } from "./backend";

/** What to show under the field at `path`, which holds `typed`. */
export type Feedback = (path: string, typed?: string) => { error?: string; echo?: string };

/** A blank field is only called wrong once the owner has tried to go on. */
export function feedbackFrom(check: FieldCheck | undefined, attempted: boolean): Feedback {
  return (path, typed = "") => {
    const errors = check?.errors.filter(({ field }) => field === path) ?? [];
    const shown = errors.length > 0 && (attempted || typed.trim() !== "");
    return {
      error: shown ? errors.map(({ message }) => message).join("\n") : undefined,
      echo: check?.echoes.find(({ field }) => field === path)?.text,
    };
  };
}
