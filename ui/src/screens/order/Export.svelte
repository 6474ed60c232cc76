<script lang="ts">
  import Handoff from "./Handoff.svelte";

  const { agent, onclose }: { agent: string; onclose: () => void } = $props();
</script>

<Handoff
  {agent}
  title="Save the handoff for {agent}"
  lead="One ZIP file, signed by you, with all that the agent needs to start. Whoever has it may be able to act as the agent, within your limits."
  ordersFor={(handoff) => [{ kind: "export", agent, handoff }]}
  back={{ label: "Later", action: onclose }}
  {onclose}
/>
