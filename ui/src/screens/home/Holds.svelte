<!-- Actions that wait for the owner, as their accounts decoded them. -->
<script lang="ts">
  import Icon from "../../components/Icon.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type Failure, type HoldView } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import { fromNow } from "../../lib/words";

  interface Props {
    holds: HoldView[];
    failure: Failure | undefined;
    now: number;
    onapprove: (hold: HoldView) => void;
    onmember: (hold: HoldView) => void;
    onchange: () => void;
  }

  const { holds, failure, now, onapprove, onmember, onchange }: Props = $props();

  const task = new Task();
  const hasApprovers = new Live(
    () => holds.length > 0,
    async (matters) => matters && (await backend.teams()).some(({ members }) => members.some(({ approves }) => approves)),
  );

  async function reject({ id }: HoldView) {
    await task.run(() => backend.rejectHold(id));
    onchange();
  }
</script>

{#each holds as hold (hold.id)}
  <section class="card row">
    <span class="mark"><Icon name="unknown" size={22} /></span>
    <div class="grow">
      <h2><bdi>{hold.agent}</bdi> asks to spend {hold.amount.text}</h2>
      <p class="muted small">
        With {#if hold.toLabel}<bdi>{hold.toLabel}</bdi>,{/if} <code>{hold.to}</code>, {fromNow(hold.filedAt, now)}.
      </p>
      <p class="muted small">In our simulation: {hold.effects.join(" ")}</p>
      {#if hold.warning}<Notice tone="caution">{hold.warning}</Notice>{/if}
    </div>
    <button type="button" onclick={() => reject(hold)}>Reject</button>
    {#if hasApprovers.value}<button type="button" onclick={() => onmember(hold)}>As a member…</button>{/if}
    <button type="button" onclick={() => onapprove(hold)}>Approve…</button>
  </section>
{/each}
<Problem title="Held actions couldn’t be listed" {failure} />
<Problem title="It wasn’t rejected" failure={task.failure} />

<style>
  section {
    padding-block: 14px;
  }
  .mark {
    margin-right: 4px;
    color: var(--caution);
  }
</style>
