<!-- Actions that wait for the owner, as their accounts decoded them. -->
<script lang="ts">
  import Icon from "../../components/Icon.svelte";
  import Memo from "../../components/Memo.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type Failure, type HoldStatus } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import { fromNow } from "../../lib/words";

  interface Props {
    holds: HoldStatus[];
    failure: Failure | undefined;
    now: number;
    onapprove: (hold: HoldStatus) => void;
    onmember: (hold: HoldStatus) => void;
    onchange: () => void;
  }

  const { holds, failure, now, onapprove, onmember, onchange }: Props = $props();

  const task = new Task();
  const hasApprovers = new Live(
    () => holds.length > 0,
    async (matters) => matters && (await backend.teams()).some(({ members }) => members.some(({ approves }) => approves)),
  );

  async function reject({ id }: HoldStatus) {
    await task.run(() => backend.rejectHold(id));
    onchange();
  }
</script>

{#each holds as hold (hold.id)}
  <section class="card row">
    <span class="mark"><Icon name="unknown" size={22} /></span>
    <div class="grow">
      <h2><bdi>{hold.agent}</bdi> asks {hold.addsPayee ? "for a new payee" : `to spend ${hold.amount.text}`}</h2>
      <p class="muted small">
        {hold.addsPayee ? "It wants to pay" : "With"}
        {#if hold.toLabel}<bdi>{hold.toLabel}</bdi>,{/if} <code>{hold.to}</code>{hold.addsPayee ? ". Asked" : ","}
        {fromNow(hold.filedAt, now)}.
      </p>
      <Memo text={hold.memo} />
      {#if !hold.addsPayee}<p class="muted small">In our simulation: {hold.effects.join(" ")}</p>{/if}
      {#if hold.warning}<Notice tone="caution">{hold.warning}</Notice>{/if}
    </div>
    <button type="button" onclick={() => reject(hold)}>Reject</button>
    {#if hasApprovers.value && !hold.addsPayee}<button type="button" onclick={() => onmember(hold)}>As a member…</button>{/if}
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
