<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import type { UpgradeAdvice } from "../../lib/backend";
  import { count } from "../../lib/words";

  const { advice, onopen }: { advice: UpgradeAdvice[]; onopen: () => void } = $props();

  const atRisk = $derived(advice.filter(({ atRisk }) => atRisk).length);
  const [first] = $derived(advice);
</script>

{#if first}
  <Notice tone={atRisk > 0 ? "caution" : "info"}>
    {#if advice.length === 1}
      <bdi>{first.agent}</bdi> is on older contracts{atRisk > 0 ? ", where it can lose more than its limits say" : ", which have known faults"}.
    {:else}
      {count(advice.length, "agent")} are on older contracts, which have known faults.
      {#if atRisk > 0}{atRisk} of them can lose more than {atRisk === 1 ? "its" : "their"} limits say.{/if}
    {/if}
    {#snippet actions()}<button type="button" class="compact" onclick={onopen}>Upgrade…</button>{/snippet}
  </Notice>
{/if}
