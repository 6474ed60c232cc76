<!-- Stops that were asked for, and that the chain doesn't show yet. -->
<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import type { StandingStop } from "../../lib/backend";
  import { stopKey, stopping } from "../../lib/stopping.svelte";
  import { count } from "../../lib/words";

  const MOST_NAMED = 3;

  const { stops, oncalloff }: { stops: StandingStop[]; oncalloff: (stop: StandingStop) => void } = $props();

  function whom({ agents }: StandingStop): string {
    if (agents.length === 0) return "Your agents";
    return agents.length > MOST_NAMED ? count(agents.length, "agent") : agents.join(", ");
  }
</script>

{#each stops as stop (stopKey(stop))}
  <Notice tone="danger" title="Not stopped yet on {stop.networkLabel}">
    <bdi>{whom(stop)}</bdi> may still be running. {stop.problem ?? ""} The app keeps trying.
    {#snippet actions()}
      {#if stop.agents.length > 0}
        <button type="button" class="compact" onclick={() => oncalloff(stop)}>Call off…</button>
      {/if}
      <button type="button" class="compact" onclick={() => stopping.finish(stop)}>Use my wallet</button>
    {/snippet}
  </Notice>
{/each}
