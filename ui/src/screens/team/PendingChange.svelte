<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import type { OwnerChange } from "../../lib/backend";
  import { moment } from "../../lib/words";

  const { change, oncancel, ontakeover }: { change: OwnerChange; oncancel: () => void; ontakeover: () => void } = $props();
</script>

<Notice tone={change.byRecovery ? "danger" : "caution"} title="{change.byRecovery ? 'Your recovery address has' : 'You have'} named a new owner">
  <p>{#if change.to.label}<bdi>{change.to.label}</bdi>,{/if} <code>{change.to.address}</code></p>
  <p>
    It can take over your agents and their money {change.ready ? "now" : `from ${moment(change.readyAt)}`}, and
    {change.accepted ? "has accepted" : "has yet to accept"}.
  </p>
  {#snippet actions()}
    {#if change.ready || !change.accepted}
      <button type="button" class="compact" onclick={ontakeover}>{change.ready ? "Take over…" : "Accept…"}</button>
    {/if}
    <button type="button" class="compact" onclick={oncancel}>Cancel it…</button>
  {/snippet}
</Notice>
