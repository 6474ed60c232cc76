<script lang="ts">
  import Problem from "../../components/Problem.svelte";
  import { type AgentView, backend, type Response, type Tripwires } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";

  let { agent = $bindable() }: { agent: AgentView } = $props();

  const wires: [keyof Tripwires, string, string][] = [
    ["burst", "A burst of spending", "Three quarters of a day’s limit go within ten minutes."],
    ["stray", "A stray transaction", "Its key sends anything that isn’t to its account."],
  ];
  const responses: [Response, string][] = [
    ["off", "Off"],
    ["notify", "Notify"],
    ["freeze", "Freeze"],
  ];

  const task = new Task();
  let saving: Promise<unknown> = Promise.resolve();

  /** Saves wait for one another, and one that fails puts the choice back. */
  function choose(wire: keyof Tripwires, response: Response) {
    saving = saving.then(async () => {
      const before = agent;
      agent = { ...agent, tripwires: { ...agent.tripwires, [wire]: response } };
      await task.run(() => backend.setTripwires(agent.name, agent.tripwires));
      if (task.failure) agent = before;
    });
  }
</script>

<section class="card stack">
  <div>
    <h2>Tripwires</h2>
    <p class="muted small">They work while this app runs, even with its window closed. In Settings, it can start when you log in.</p>
  </div>
  {#each wires as [wire, title, text] (wire)}
    <div class="row wire" role="radiogroup" aria-label={title}>
      <div class="grow">
        <h3>{title}</h3>
        <p class="muted small">{text}</p>
      </div>
      {#each responses as [response, label] (response)}
        <label class="row small">
          <input
            type="radio"
            name={wire}
            aria-label="{title}: {label}"
            checked={agent.tripwires[wire] === response}
            onchange={() => choose(wire, response)}
          />
          {label}
        </label>
      {/each}
    </div>
  {/each}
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
