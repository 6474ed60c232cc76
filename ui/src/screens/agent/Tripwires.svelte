<script lang="ts">
  import Problem from "../../components/Problem.svelte";
  import { backend, type Response, type TripwireSettings } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";

  /** `cap` is what a burst is measured against. */
  const { agent, cap = "a day’s limit" }: { agent: string; cap?: string } = $props();

  const wires: [keyof TripwireSettings, string, string][] = $derived([
    ["burst", "A burst of spending", `Three quarters of ${cap} go within ten minutes.`],
    ["stray", "A stray transaction", "Its key sends anything that isn’t to its account."],
    ["newPayee", "A new payee", "It first pays an address that its limits don’t name."],
    ["denials", "Repeated denials", "The gateway records five different denials within ten minutes."],
  ]);
  const responses: [Response, string][] = [
    ["off", "Off"],
    ["notify", "Notify"],
    ["freeze", "Freeze"],
  ];

  const stored = new Live(
    () => agent,
    async (name) => (await backend.watchStates()).find((state) => state.agent === name),
  );
  let tripwires = $derived(stored.value?.tripwires);
  const strongest = $derived(stored.value?.strongest);
  const task = new Task();
  let saving: Promise<unknown> = Promise.resolve();

  /** Saves wait for one another, and one that fails puts the choice back. */
  function choose(wire: keyof TripwireSettings, response: Response) {
    saving = saving.then(async () => {
      const before = tripwires;
      if (!before) return;
      const chosen = (tripwires = { ...before, [wire]: response });
      await task.run(() => backend.setTripwires(agent, chosen));
      if (task.failure) tripwires = before;
    });
  }
</script>

<section class="card stack">
  <div>
    <h2>Tripwires</h2>
    <p class="muted small">They work while this app runs, even with its window closed. It catches up on any time that it missed.</p>
  </div>
  {#each wires.filter(([wire]) => strongest?.[wire] !== "off") as [wire, title, text] (wire)}
    <div class="row wire" role="radiogroup" aria-label={title}>
      <div class="grow">
        <h3>{title}</h3>
        <p class="muted small">{text}</p>
      </div>
      {#each responses.filter(([response]) => response !== "freeze" || strongest?.[wire] !== "notify") as [response, label] (response)}
        <label class="row small">
          <input
            type="radio"
            name={wire}
            aria-label="{title}: {label}"
            checked={tripwires?.[wire] === response}
            disabled={!tripwires}
            onchange={() => choose(wire, response)}
          />
          {label}
        </label>
      {/each}
    </div>
  {/each}
  <Problem failure={stored.failure} onretry={() => stored.refresh()} />
  <Problem title="It wasn’t saved" failure={task.failure} />
</section>

<style>
  .wire {
    gap: 18px;
  }
  label {
    gap: 6px;
    min-height: 24px;
    cursor: pointer;
  }
</style>
