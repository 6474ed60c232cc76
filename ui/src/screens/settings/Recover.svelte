<!-- Rebuilds the list of agents from a wallet and the chain. -->
<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import StateBadge from "../../components/StateBadge.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AgentView, backend, type NetworkView, type WalletView } from "../../lib/backend";
  import { withNetwork } from "../../lib/networks";
  import { Task } from "../../lib/task.svelte";
  import { count } from "../../lib/words";
  import SafeStep from "../safe/SafeStep.svelte";
  import NetworkStep from "../wizard/NetworkStep.svelte";
  import WalletStep from "../wizard/WalletStep.svelte";
  import RestoreRow from "./RestoreRow.svelte";

  const { onpractice, onclose }: { onpractice: (practice: boolean) => void; onclose: () => void } = $props();

  const task = new Task();
  let step = $state<"wallet" | "network" | "safe" | "found">("wallet");
  let networks = $state.raw<NetworkView[]>([]);
  let wallets = $state.raw<WalletView[]>([]);
  let owner = $state("");
  let forSafe = $state(false);
  let safe = $state("");
  let chosen = $state("");
  let found = $state.raw<AgentView[]>();

  const network = $derived(networks.find(({ name }) => name === chosen));

  $effect(() => {
    if (step !== "wallet") onpractice(network?.practice ?? false);
  });

  async function go(to: "wallet" | "network") {
    await task.run(async () => ([networks, wallets] = await Promise.all([backend.networks(), backend.wallets()])));
    chosen ||= networks.find(({ practice }) => practice)?.name ?? "";
    found = undefined;
    step = task.failure ? "found" : to;
  }

  async function recover() {
    step = "found";
    found = await task.run(() => backend.recover(chosen, forSafe ? safe : owner));
  }

  void go("wallet");
</script>

{#if step === "wallet"}
  <WalletStep
    bind:owner
    bind:forSafe
    enrolled={wallets}
    {networks}
    recovering
    {onpractice}
    onback={onclose}
    onnext={() => go("network")}
  />
{:else if step === "network"}
  <NetworkStep
    bind:chosen
    {networks}
    recovering
    practiceOnly={wallets.some(({ address, kind }) => address === owner && kind === "practice")}
    onchange={(changed) => (networks = withNetwork(networks, changed))}
    onback={() => go("wallet")}
    onnext={forSafe ? () => (step = "safe") : recover}
  />
{:else if step === "safe" && network}
  <SafeStep bind:address={safe} {network} wallet={owner} onback={() => go("network")} onnext={recover} />
{:else}
  <Page
    title={found ? `Found ${count(found.length, "agent")}` : "Looking for your agents"}
    lead={network && `Of ${forSafe ? safe : owner}, on ${network.label}.`}
    back={{ action: () => go("network") }}
    next={{ label: "Go to your agents", action: onclose }}
  >
    {#if task.running}<Waiting text="Reading the chain…" />{/if}
    <Problem failure={task.failure} />
    {#if found?.length}
      <ul class="card rows">
        {#each found as { account, name, state, summary } (account)}
          <li>
            <h2 class="row"><bdi>{name}</bdi><StateBadge {state} /></h2>
            <p class="muted small">{summary}</p>
          </li>
        {/each}
      </ul>
      <Notice title="Names and keys aren’t on the chain">
        Agents keep working with the handoffs that they have. If the old computer may be in other hands, give them new
        keys. On a new computer, add its guardian too: the home screen shows how.
      </Notice>
      <div class="card rows"><RestoreRow onrestored={recover} /></div>
    {:else if found}
      <Notice>This wallet has no agents there. Go back to try another network, or another account on the device.</Notice>
    {/if}
  </Page>
{/if}
