<!-- Each step of an order, and what the current one waits for. -->
<script lang="ts">
  import Icon from "../../components/Icon.svelte";
  import Spinner from "../../components/Spinner.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import type { Review, StepReview } from "../../lib/backend";
  import type { Task } from "../../lib/task.svelte";
  import DeviceScreen from "./DeviceScreen.svelte";

  interface Props {
    review: Review;
    task: Task;
    run: "running" | "stopped" | "done";
  }

  const { review, task, run }: Props = $props();

  const { progress, reached } = $derived(task);

  function statusOf(step: StepReview, index: number) {
    if (run === "done" || step.state === "done") return "done";
    if (!reached || index > reached.step) return "waiting";
    if (index < reached.step || reached.stage === "done") return "done";
    return run === "running" ? "current" : "stopped";
  }

  const words = { done: "Done", waiting: "Not started", stopped: "Not finished" };
</script>

<ol class="card stack">
  {#each review.steps as step, index (index)}
    {const status = $derived(statusOf(step, index))}
    <li>
      <span class={["mark", status]}>
        {#if status === "current"}<Spinner />{/if}
        {#if status === "done"}<Icon name="done" size={22} />{/if}
        {#if status === "stopped"}<Icon name="pause" size={22} />{/if}
        {#if status === "waiting"}<Icon name="clock" size={22} />{/if}
      </span>
      <div class="grow">
        <h2>{step.title}</h2>
        <p class="muted small" role="status">{status === "current" ? reached?.message : words[status]}</p>
        {#if status === "current" && reached?.stage === "signing" && step.device && review.wallet?.kind !== "practice"}
          <p class="compare">Trust only the device’s screen. If it differs from this, reject it there.</p>
          <DeviceScreen preview={step.device} />
        {/if}
      </div>
    </li>
  {/each}
</ol>
{#if run === "running" && (progress?.step ?? null) === null}
  <Waiting text={progress?.message ?? "Starting…"} />
{/if}

<style>
  li {
    display: flex;
    gap: 12px;
  }
  .mark {
    display: grid;
    flex: none;
    place-items: center;
    width: 22px;
    height: 22px;
    color: var(--edge);
  }
  .done {
    color: var(--accent);
  }
  .stopped {
    color: var(--caution);
  }
  .compare {
    margin: 12px 0 8px;
    font-weight: 560;
  }
</style>
