import { tick } from "svelte";

/** Takes the owner to the first thing that is wrong, unfolding whatever hides it. */
export async function showFirstProblem(): Promise<void> {
  await tick();
  const problem = document.querySelector<HTMLElement>("[aria-invalid=true], [data-problem]");
  const fold = problem?.closest("details");
  if (fold) fold.open = true;
  problem?.focus({ preventScroll: true });
  problem?.scrollIntoView({ block: "center" });
}

/** An attachment for a heading that opens a new page. */
export function takeFocus(element: HTMLElement): void {
  element.focus();
}

/** An attachment for news that may appear below the fold. */
export function reveal(element: HTMLElement): void {
  element.scrollIntoView({ block: "nearest" });
}

/** An attachment that opens a dialog, and afterwards gives the focus back. */
export function showModal(dialog: HTMLDialogElement): () => void {
  const opener = document.activeElement;
  dialog.showModal();
  return () => {
    if (opener instanceof HTMLElement) opener.focus();
  };
}
