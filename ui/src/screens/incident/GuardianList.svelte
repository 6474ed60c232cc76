<!-- Every key that may freeze one owner's agents on one network. -->
<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Field from "../../components/Field.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";

  interface Props {
    network: string;
    owner: string;
    /** This computer's guardian. */
    ours: string;
    /** The address that is being typed. */
    other: string;
    onchange: (address: string, remove: boolean) => void;
  }

  let { network, owner, ours, other = $bindable(), onchange }: Props = $props();

  const named = new Live(
    () => [network, owner] as const,
    (of) => backend.namedGuardians(...of),
  );
</script>

<section class="card stack">
  <h2>Who may freeze your agents</h2>
  {#if named.value}
    {const guardians = $derived(named.value)}
    <ul class="stack tight">
      {#each new Set([ours, ...guardians]) as address (address)}
        {const isNamed = $derived(guardians.includes(address))}
        {const verb = $derived(isNamed ? "Remove" : "Add")}
        <li class="row">
          <code class={{ muted: !isNamed }}>{address}</code>
          {#if address === ours}<Badge text={isNamed ? "This computer" : "This computer: not named yet"} />{/if}
          <span class="grow"></span>
          <button type="button" class="compact" aria-label="{verb} {address}" onclick={() => onchange(address, isNamed)}>
            {verb}…
          </button>
        </li>
      {/each}
    </ul>
  {:else if named.failure}
    <Problem failure={named.failure} onretry={() => named.refresh()} />
  {:else}
    <Waiting text="Reading the list from the chain…" />
  {/if}
  <Field
    label="Another guardian’s address"
    mono
    placeholder="0x…"
    hint="A server’s or a phone’s. It needs a little gas of its own."
    bind:value={other}
  >
    {#snippet action()}
      <button type="button" disabled={!other.trim()} onclick={() => onchange(other, false)}>Add guardian…</button>
    {/snippet}
  </Field>
</section>
