<!-- A Safe's co-signers, and which of them have signed an order. -->
<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import type { Signatures } from "../../lib/backend";
  import { count, moment } from "../../lib/words";

  const { signatures }: { signatures: Signatures } = $props();

  const { signed, unsigned, missing, deadline } = $derived(signatures);
</script>

<section class="card stack tight">
  <div>
    <h2 role="status">{missing === 0 ? "Enough have signed" : `It needs ${count(missing, "more signature")}`}</h2>
    <p class="muted small">The order is void after {moment(deadline)}.</p>
  </div>
  <ul class="stack tight" aria-label="Co-signers">
    {#each signed as address (address)}
      <li class="row"><code class="grow">{address}</code><Badge tone="good" icon="done" text="Signed" /></li>
    {/each}
    {#each unsigned as address (address)}
      <li class="row"><code class="grow">{address}</code><Badge icon="clock" text="Not signed" /></li>
    {/each}
  </ul>
</section>
