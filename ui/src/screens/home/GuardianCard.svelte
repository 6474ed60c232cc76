<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Icon from "../../components/Icon.svelte";
  import type { GuardianReport } from "../../lib/backend";
  import { guardianTrouble } from "../../lib/guardian";
  import { brief } from "../../lib/words";

  const { guardian, onmanage }: { guardian: GuardianReport; onmanage?: () => void } = $props();

  const trouble = $derived(guardianTrouble(guardian));
</script>

<section class="card row">
  <span class={["mark", { trouble }]}><Icon name="shield" size={22} /></span>
  <div class="grow">
    <div class="row">
      <h2>Guardian on {guardian.networkLabel}</h2>
      {#if trouble}
        <Badge tone={guardian.suspicion ? "danger" : "caution"} icon="alert" text={trouble.title} />
      {:else if guardian.canFreeze}
        <Badge tone="good" icon="done" text="Ready" />
      {/if}
    </div>
    <p class="muted small">{trouble?.text ?? "The key on this computer that lets Stop all work without your device."}</p>
    {#if !trouble && guardian.covers}
      <p class="muted small">Its gas covers a stop at {guardian.covers.toLocaleString("en-US")} times today’s network fee.</p>
    {/if}
  </div>
  <p class="gas" title={guardian.balance?.text}>{guardian.balance ? brief(guardian.balance) : "Gas unknown"}</p>
  {#if onmanage}<button type="button" class="compact" onclick={onmanage}>Manage…</button>{/if}
</section>

<style>
  section {
    gap: 12px;
    padding-block: 14px;
  }
  .mark {
    color: var(--accent);
  }
  .mark.trouble {
    color: var(--caution);
  }
  .gas {
    font-size: 13px;
    font-variant-numeric: tabular-nums;
    font-weight: 560;
  }
</style>
