<script lang="ts">
  import Page from "../../components/Page.svelte";
  import type { Failure } from "../../lib/backend";
  import Handoff from "./Handoff.svelte";

  /** `onrotate` is offered if this computer has erased the agent's key. */
  const { agent, onrotate, onclose }: { agent: string; onrotate?: () => void; onclose: () => void } = $props();

  let erased = $state.raw<Failure>();
</script>

{#if erased}
  <Page title="Only the agent has its key" back={{ action: onclose }} next={onrotate && { label: "Rotate its key…", action: onrotate }}>
    <p>{erased.message}</p>
    <p class="muted">Its limits and its money stay. The old key and its handoff stop working.</p>
  </Page>
{:else}
  <Handoff
    {agent}
    title="Save the handoff for {agent}"
    lead="One ZIP file, signed by you, with all that the agent needs to start. Whoever has it may be able to act as the agent, within your limits."
    ordersFor={(handoff) => [{ kind: "export", agent, handoff }]}
    onfailure={(failure) => (erased = failure.code === "key_erased" ? failure : undefined)}
    back={{ label: "Later", action: onclose }}
    {onclose}
  />
{/if}
