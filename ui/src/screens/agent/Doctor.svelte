<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Problem from "../../components/Problem.svelte";
  import Prompt from "../../components/Prompt.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AgentView, backend, type Diagnosis } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import ReadinessRow from "./ReadinessRow.svelte";

  const { agent, onchange }: { agent: AgentView; onchange?: () => void } = $props();

  const titles: Record<string, string> = {
    code: "Contracts",
    binding: "Binding",
    signer: "Key",
    validity: "Permission",
    quota: "Limits",
    route: "Route",
    funding: "Money",
    version: "Version",
  };
  const marks = {
    pass: { tone: "good", icon: "check", text: "Good" },
    warn: { tone: "caution", icon: "alert", text: "Look" },
    fail: { tone: "danger", icon: "stop", text: "Fails" },
  } as const;

  const task = new Task();
  let diagnosis = $state.raw<Diagnosis>();

  async function check() {
    diagnosis = await task.run((session) => backend.doctor(agent.name, session));
    onchange?.();
  }

  void check();
</script>

<div class="card rows">
  <section class="stack">
    <div class="row">
      <h2 class="grow">{!diagnosis ? "Health" : diagnosis.ready ? "It can work" : "It can’t work as things are"}</h2>
      <button type="button" class="quiet" disabled={task.running} onclick={check}>Check again</button>
    </div>
    {#if diagnosis}
      <dl class="small">
        {#each diagnosis.checks as { code, status, message, remedy } (code)}
          <dt>{titles[code] ?? code}</dt>
          <dd><Badge {...marks[status]} /></dd>
          <dd><span class={{ muted: !remedy }}>{message}</span> {#if remedy}<strong>{remedy}</strong>{/if}</dd>
        {/each}
      </dl>
    {:else if task.running}
      <Waiting text="Checking it against the chain…" />
    {/if}
    <Problem failure={task.failure} />
  </section>
  {#if !agent.elsewhere && agent.state === "active" && !agent.connection.since}<ReadinessRow agent={agent.name} onimported={check} />{/if}
</div>
{#if task.question}{#key task.question}<Prompt {task} question={task.question} />{/key}{/if}

<style>
  dl {
    display: grid;
    grid-template-columns: 84px 76px 1fr;
    gap: 8px;
    align-items: start;
  }
  dt {
    font-weight: 560;
  }
</style>
