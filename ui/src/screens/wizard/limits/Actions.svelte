<script lang="ts">
  import GroupError from "../../../components/GroupError.svelte";
  import Tick from "../../../components/Tick.svelte";
  import type { Action, PolicyForm } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";

  let { form = $bindable(), feedback }: { form: PolicyForm; feedback: Feedback } = $props();

  const actions: [Action, string][] = [
    ["transfer", "Pay"],
    ["swap", "Swap"],
    ["wrap", "Wrap and unwrap"],
    ["liquidity", "Provide liquidity"],
    ["lend", "Lend"],
  ];

  function allow(action: Action, allowed: boolean) {
    form.actions = allowed ? [...form.actions, action] : form.actions.filter((other) => other !== action);
  }
</script>

<section class="card stack tight" aria-label="Actions">
  <h2>Actions</h2>
  <div class="ticks">
    {#each actions as [action, label] (action)}
      <Tick {label} bind:checked={() => form.actions.includes(action), (allowed) => allow(action, allowed)} />
    {/each}
  </div>
  <GroupError error={feedback("actions").error} />
</section>

<style>
  .ticks {
    display: flex;
    flex-wrap: wrap;
    gap: 8px 24px;
  }
</style>
