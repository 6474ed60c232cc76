<!-- In the settings: co-signing, and the Safes that this computer signs for. -->
<script lang="ts">
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import { backend, type KnownSafe } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import type { Screen } from "../screen";

  const { open }: { open: (screen: Screen) => void } = $props();

  async function standing({ network: name, address }: KnownSafe) {
    const [networks, safe] = await Promise.all([backend.networks(), backend.readSafe(name, address).catch(() => undefined)]);
    return { name, address, safe, network: networks.find((network) => network.name === name) };
  }

  const safes = new Live(
    () => null,
    async () => Promise.all((await backend.safes()).map(standing)),
  );
</script>

<div class="card rows">
  <Row title="Co-sign an order" text="Adds your signature to a file that a Safe’s co-signers pass round.">
    <button type="button" class="compact" onclick={() => open({ name: "cosign" })}>Co-sign…</button>
  </Row>
  {#each safes.value ?? [] as { name, address, safe, network } (name + address)}
    {const way = $derived(safe?.enrolled ? "Takes orders in words." : "Takes orders through its Transaction Builder.")}
    <Row title="Safe on {network?.label ?? name}" text="{address}. {safe ? way : 'It can’t be read now.'}">
      {#if safe}
        {const order = $derived({ kind: "enrollSafe", network: name, safe: address, enrolled: !safe.enrolled } as const)}
        <button type="button" class="compact" onclick={() => open({ name: "order", order, network })}>
          {safe.enrolled ? "End enrolment…" : "Enrol…"}
        </button>
      {/if}
    </Row>
  {/each}
</div>
<Problem failure={safes.failure} />
