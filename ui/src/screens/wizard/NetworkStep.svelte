<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Icon from "../../components/Icon.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import PracticeStatus from "../../components/PracticeStatus.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type NetworkView } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { practiceStart } from "../../lib/practice";
  import NetworkChecks from "./NetworkChecks.svelte";
  import NetworkDialog from "./NetworkDialog.svelte";

  interface Props {
    chosen: string;
    networks: NetworkView[];
    practiceOnly: boolean;
    recovering?: boolean;
    /** For an account of another system, which our contracts have no part in. */
    elsewhere?: boolean;
    onchange: (network: NetworkView) => void;
    onback: () => void;
    onnext: () => void;
  }

  let { chosen = $bindable(), networks, practiceOnly, recovering, elsewhere, onchange, onback, onnext }: Props = $props();

  const deploysOurs = $derived(!recovering && !elsewhere);

  let editing = $state.raw<NetworkView | "new">();

  const network = $derived(networks.find(({ name }) => name === chosen));
  const usable = $derived(network !== undefined && (network.practice || !practiceOnly));
  const starting = $derived(network?.practice === true && practiceStart.running);
  const check = new Live(
    () => ({ chosen, ready: usable && !starting }),
    async ({ ready }) => (ready ? backend.checkNetwork(chosen) : undefined),
  );
  const result = $derived(check.value?.network === chosen && !check.asking ? check.value : undefined);

  function describe({ practice, realMoney, chainId }: NetworkView): string {
    if (practice) return "On this computer, with play money";
    return `${realMoney ? "Real money" : "Test network"} · chain ${String(chainId)}`;
  }

  function saved(changed: NetworkView) {
    editing = undefined;
    onchange(changed);
    chosen = changed.name;
    void check.refresh();
  }
</script>

<Page
  title={recovering ? "Which network are they on?" : "Which network will the agent use?"}
  lead={practiceOnly
    ? "The practice wallet works on the practice network only. The others need a Ledger or a Trezor."
    : recovering
      ? "If you have agents on several, recover each network in turn."
      : `Its account lives on one network.${elsewhere ? "" : " If this is your first agent, try it on the practice network."}`}
  back={{ action: onback }}
  next={recovering
    ? { label: "Find my agents", action: onnext, disabled: !usable || starting }
    : { action: onnext, disabled: !usable || !result?.ok }}
>
  <div class="networks" role="radiogroup" aria-label="Network">
    {#each networks as each (each.name)}
      <Choice
        group="network"
        title={each.label}
        text={describe(each)}
        checked={usable && each.name === chosen}
        disabled={practiceOnly && !each.practice}
        onchoose={() => (chosen = each.name)}
      />
    {/each}
  </div>
  {#if !practiceOnly}
    <div>
      <button type="button" class="quiet" onclick={() => (editing = "new")}>
        <Icon name="plus" size={16} />Add a network
      </button>
    </div>
  {/if}

  {#if network && usable}
    <section class="card stack">
      <div class="row">
        <p class="grow">
          <strong>{network.label}</strong> <span class="muted small">via {network.rpcHosts.join(", ")}</span>
        </p>
        <button type="button" class="compact" onclick={() => (editing = network)}>Change RPC</button>
        <button type="button" class="compact" onclick={() => check.refresh()}>Check again</button>
      </div>
      {#if network.practice}<PracticeStatus />{/if}
      {#if result}
        <NetworkChecks result={{ ...result, firstUse: result.firstUse && deploysOurs }} />
      {:else if check.failure && !check.asking}
        <Problem failure={check.failure} />
      {:else if !starting}
        <Waiting text="Checking the chain, its contracts, tokens and venues…" />
      {/if}
      {#if network.unsupported && deploysOurs}
        <Notice tone="caution" title="The agent’s tools can’t execute here">{network.unsupported}</Notice>
      {/if}
      {#if network.realMoney && deploysOurs}
        <Notice tone="caution" title="This is real money">
          Our contracts have not been audited. Put in only what you could bear to lose.
        </Notice>
      {/if}
    </section>
  {/if}
</Page>

{#if editing}
  <NetworkDialog
    network={editing === "new" ? undefined : editing}
    onsaved={saved}
    oncancel={() => (editing = undefined)}
  />
{/if}

<style>
  .networks {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 8px;
  }
</style>
