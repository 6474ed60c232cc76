<!-- For one agent: its upgrade, or after that its old account. -->
<script lang="ts">
  import Row from "../../components/Row.svelte";
  import { backend } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";

  const { agent, onupgrade, onwithdraw }: { agent: string; onupgrade: () => void; onwithdraw: () => void } = $props();

  const advice = new Live(() => agent, backend.upgradeAdvice);
  const hasMoved = new Live(() => agent, backend.hasOldAccount);
</script>

{#if advice.value?.some((each) => each.agent === agent)}
  <div class="card rows">
    <Row title="Upgrade" text="Moves it to the newest contracts, with its key, limits, money and history.">
      <button type="button" class="compact" onclick={onupgrade}>Upgrade…</button>
    </Row>
  </div>
{:else if hasMoved.value}
  <div class="card rows">
    <Row title="Its old account" text="Takes back whatever has reached the account that it had before its upgrade.">
      <button type="button" class="compact" onclick={onwithdraw}>Withdraw from it…</button>
    </Row>
  </div>
{/if}
