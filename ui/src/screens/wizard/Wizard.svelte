<script lang="ts">
  import { untrack } from "svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type Draft, type Failure, type KnownSafe, type NetworkView, toFailure } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { withNetwork } from "../../lib/networks";
  import Export from "../order/Export.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";
  import SafeStep from "../safe/SafeStep.svelte";
  import AgentStep from "./AgentStep.svelte";
  import { openingPlace, openingSetup, placeName, type Step, stepOrder } from "./draft";
  import FundingStep from "./FundingStep.svelte";
  import LimitsStep from "./limits/LimitsStep.svelte";
  import NetworkStep from "./NetworkStep.svelte";
  import Rail from "./Rail.svelte";
  import WalletStep from "./WalletStep.svelte";

  const SAVE_PAUSE_MS = 300;

  interface Props {
    draft: Draft | null;
    networks: NetworkView[];
    onpractice: (practice: boolean) => void;
    onclose: () => void;
  }

  let { draft, networks, onpractice, onclose }: Props = $props();

  const opening = untrack(() => openingPlace(draft));
  let step = $state<Step>(opening.step);
  let signing = $state(opening.signing);
  let setup = $state(untrack(() => openingSetup(draft, networks.find(({ practice }) => practice)?.name ?? "")));
  let created = $state(false);
  let saveFailure = $state.raw<Failure>();
  let lastSave: Promise<unknown> = Promise.resolve();

  let forSafe = $state(false);
  let askingForSafe = $state(false);
  let typedSafe = $state("");
  let chosenSafe = $state.raw<KnownSafe>();

  const safe = $derived(chosenSafe?.address === setup.owner ? chosenSafe : undefined);
  const signer = $derived(safe?.wallet ?? setup.owner);
  const wallets = new Live(() => signer, backend.wallets);
  const wallet = $derived(wallets.value?.find(({ address }) => address === signer));
  // Until the Safe is chosen, a draft would reopen with the co-signer as the owner.
  const place = $derived(forSafe && !safe ? "wallet" : step);
  const network = $derived(networks.find(({ name }) => name === setup.network));
  const unsaved = $derived(
    created || !setup.owner ? null : { step: placeName(place, signing), setup: $state.snapshot(setup) },
  );

  $effect(() => {
    if (step !== "wallet") onpractice(network?.practice ?? false);
  });

  $effect(() => {
    const timer = setTimeout(save, SAVE_PAUSE_MS, unsaved);
    return () => {
      clearTimeout(timer);
    };
  });

  /** Saves wait for one another, so that an older draft never lands on a newer one. */
  function save(latest: Draft | null) {
    lastSave = lastSave
      .then(() => backend.saveDraft(latest))
      .then(
        () => (saveFailure = undefined),
        (thrown: unknown) => (saveFailure = toFailure(thrown)),
      );
  }

  function go(to: Step) {
    [step, askingForSafe] = [to, false];
    save(unsaved);
  }

  const move = (by: number) => go(stepOrder[stepOrder.indexOf(step) + by] ?? step);
  const moves = { onback: () => move(-1), onnext: () => move(1) };

  async function close() {
    const failedBefore = saveFailure !== undefined;
    save(unsaved);
    await lastSave;
    if (!saveFailure || failedBefore) onclose();
  }

  function own(by: KnownSafe) {
    [chosenSafe, forSafe, typedSafe, setup.owner] = [by, true, by.address, by.address];
  }

  const reopenSafe = (known: KnownSafe[]) => known.filter(({ address }) => address === setup.owner).forEach(own);
  // If the journal can't be read, the review says so.
  if (untrack(() => draft)) backend.safes().then(reopenSafe, () => undefined);

  const keep = (changed: NetworkView) => (networks = withNetwork(networks, changed));
</script>

<Rail
  {step}
  answers={{ wallet: safe ? "A Safe" : wallet?.model, network: network?.label, agent: setup.name }}
  locked={created || step === "sign"}
  saved={unsaved !== null && !saveFailure}
  ongo={go}
  onclose={close}
>
  <Problem title="Your answers aren’t being saved" failure={saveFailure} />
</Rail>

{#if step === "wallet"}
  <WalletStep
    bind:owner={() => signer, (address) => (setup.owner = address)}
    bind:forSafe
    enrolled={wallets.value ?? []}
    {networks}
    {onpractice}
    {...moves}
    onback={close}
  />
{:else if askingForSafe && network}
  <SafeStep
    bind:address={typedSafe}
    {network}
    wallet={signer}
    onback={() => go("network")}
    onnext={(chosen) => {
      own(chosen);
      move(1);
    }}
  />
{:else if step === "network" || !network}
  <NetworkStep
    bind:chosen={setup.network}
    {networks}
    practiceOnly={!wallet || wallet.kind === "practice"}
    onchange={keep}
    {...moves}
    onnext={forSafe ? () => (askingForSafe = true) : moves.onnext}
  />
{:else if step === "agent"}
  <AgentStep bind:setup {...moves} />
{:else if step === "limits"}
  <LimitsStep bind:form={setup.limits.form} route={setup.relayed ? "direct" : setup.route} {network} {...moves} />
{:else if step === "funding"}
  <FundingStep bind:setup {network} onnetwork={keep} {...moves} />
{:else if step === "handoff"}
  <Export agent={setup.name.trim()} onclose={close} />
{:else}
  <OrderFlow
    order={{ kind: "setup", ...setup }}
    bind:signing
    handoffFollows
    closeLabel="Continue to the handoff"
    onstarted={(started) => (step = started ? "sign" : "review")}
    onconfirmed={() => {
      created = true;
      save(null);
    }}
    onback={() => go("funding")}
    onleave={close}
    onclose={() => go("handoff")}
  />
{/if}
