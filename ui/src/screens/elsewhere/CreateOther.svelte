<!-- A new Nexus account or hosted agent, by the wizard's own steps. -->
<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Page from "../../components/Page.svelte";
  import { type AgentKind, backend, type NetworkView, type Order, type ServiceChoice } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { withNetwork } from "../../lib/networks";
  import Export from "../order/Export.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";
  import { blankSetup } from "../wizard/draft";
  import LimitsStep from "../wizard/limits/LimitsStep.svelte";
  import NetworkStep from "../wizard/NetworkStep.svelte";
  import WalletStep from "../wizard/WalletStep.svelte";
  import ServiceFields from "./ServiceFields.svelte";

  interface Props {
    kind: AgentKind;
    networks: NetworkView[];
    onpractice: (practice: boolean) => void;
    onback: () => void;
    onclose: () => void;
  }

  let { kind, networks, onpractice, onback, onclose }: Props = $props();

  const setup = $state(blankSetup(""));
  let service = $state<ServiceChoice>({ apiUrl: "", signIn: "wallet" });
  let position = $state(0);

  const hosted = $derived(kind === "hosted");
  const step = $derived(["wallet", "network", "name", ...(hosted ? ["limits"] : []), "review", "handoff"][position]);
  const wallets = new Live(() => setup.owner, backend.wallets);
  const network = $derived(networks.find(({ name }) => name === setup.network));
  const order = $derived.by((): Order => {
    const { name, network, owner, agentAddress, limits } = setup;
    return hosted
      ? { kind: "createHosted", name, network, owner, agentAddress, limits, service }
      : { kind: "createNexus", name, network, owner };
  });

  const moves = { onback: () => void position--, onnext: () => void position++ };

  $effect(() => {
    if (step !== "wallet") onpractice(network?.practice ?? false);
  });
</script>

{#if step === "wallet"}
  <WalletStep bind:owner={setup.owner} enrolled={wallets.value ?? []} {networks} {onpractice} {...moves} {onback} />
{:else if step === "network" || !network}
  <NetworkStep
    bind:chosen={setup.network}
    {networks}
    elsewhere
    practiceOnly={wallets.value?.some(({ address, kind }) => address === setup.owner && kind === "practice") ?? true}
    onchange={(changed) => (networks = withNetwork(networks, changed))}
    {...moves}
  />
{:else if step === "name"}
  <Page
    title={hosted ? "Who is the agent?" : "What is the account called?"}
    back={{ action: moves.onback }}
    next={{ action: moves.onnext, disabled: !setup.name.trim() }}
  >
    <section class="card stack">
      <Field label="Name" hint={hosted ? "The service sees it too." : "Only this computer knows it."} bind:value={setup.name} />
      {#if hosted}
        <Field
          label="The agent’s own address"
          mono
          placeholder="0x…"
          hint="Leave it blank, and a new key goes in its handoff."
          bind:value={setup.agentAddress}
        />
      {/if}
    </section>
    {#if hosted}<ServiceFields bind:service />{/if}
  </Page>
{:else if step === "limits"}
  <LimitsStep bind:form={setup.limits.form} route="direct" hosted {network} {...moves} />
{:else if step === "review"}
  <OrderFlow
    {order}
    closeLabel={hosted ? "Continue to the handoff" : undefined}
    onback={moves.onback}
    onleave={onclose}
    onclose={hosted ? moves.onnext : onclose}
  />
{:else}
  <Export agent={setup.name.trim()} {onclose} />
{/if}
