<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import type { UpdateOffer } from "../../lib/backend";
  import { updates } from "../../lib/updates.svelte";

  const { onopen }: { onopen: (offer: UpdateOffer) => void } = $props();

  const offer = $derived(updates.offer);
</script>

{#if offer}
  <Notice>
    Version {offer.version} of Aegis Owner is out.
    {#snippet actions()}
      <button type="button" class="quiet" onclick={() => (updates.offer = null)}>Later</button>
      <button type="button" class="compact" onclick={() => onopen(offer)}>See what’s new…</button>
    {/snippet}
  </Notice>
{/if}
