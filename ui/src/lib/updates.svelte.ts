import { backend, type UpdateOffer } from "./backend";

const FIRST_LOOK_MS = 5000;
const DAY_MS = 24 * 60 * 60 * 1000;

/** The newer release, until the owner puts it off. Only the home screen shows it, so it interrupts nothing. */
export const updates = $state<{ offer: UpdateOffer | null }>({ offer: null });

export function lookForUpdates(afterMs = FIRST_LOOK_MS): void {
  setTimeout(() => {
    lookForUpdates(DAY_MS);
    // A failure isn't news. Settings shows it to an owner who asks.
    look().catch(() => undefined);
  }, afterMs);
}

async function look(): Promise<void> {
  if ((await backend.about(null)).checks) updates.offer = await backend.findUpdate();
}
