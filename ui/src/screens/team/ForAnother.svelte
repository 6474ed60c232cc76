<!-- What a member, a recovery address or a new owner does about another wallet's agents. -->
<script module lang="ts">
  export type Errand = "freeze" | "recover" | "takeOver";
</script>

<script lang="ts">
  import { untrack } from "svelte";
  import Field from "../../components/Field.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AnyOrder, backend, type TeamOrder, type TeamView } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { startPractice } from "../../lib/practice";
  import { Task } from "../../lib/task.svelte";
  import Orders from "../order/Orders.svelte";
  import WhichWallet from "./WhichWallet.svelte";

  interface Props {
    errand: Errand;
    /** Whose agents it most likely concerns. */
    team: TeamView | undefined;
    onpractice: (practice: boolean) => void;
    onback: () => void;
    onclose: () => void;
  }

  const words = {
    freeze: { title: "Freeze as a member", whose: "the member’s" },
    recover: { title: "Ask for a new owner", whose: "the recovery address" },
    takeOver: { title: "Take over agents", whose: "the new owner" },
  };

  const { errand, team, onpractice, onback, onclose }: Props = $props();

  const task = new Task();
  const networks = new Live(() => null, backend.networks);
  let network = $state(untrack(() => team?.network ?? ""));
  let owner = $state(untrack(() => team?.owner ?? ""));
  let to = $state("");
  let choosingWallet = $state(false);
  let wallet = "";
  let orders = $state.raw<AnyOrder[]>();

  const { title, whose } = $derived(words[errand]);
  const isFilled = $derived(network && owner.trim() && (errand !== "recover" || to.trim()));
  const isPractice = $derived(networks.value?.find(({ name }) => name === network)?.practice);

  $effect(() => {
    if (isPractice !== undefined) onpractice(isPractice);
    if (isPractice) untrack(startPractice);
  });

  async function prepare(chosen: string) {
    [wallet, choosingWallet] = [chosen, false];
    const order: TeamOrder = errand === "freeze" ? { kind: "freezeAsMember", owner } : { kind: "recoverOwner", owner, to };
    const due: AnyOrder[] | undefined =
      errand === "takeOver" ? await task.run(() => backend.takeoverOrders(network, owner, wallet)) : [{ kind: "team", network, wallet, order }];
    if (due?.length === 0) await finish();
    else orders = due;
  }

  /** A new owner's computer may not list the agents yet. */
  async function finish() {
    orders = undefined;
    if (errand === "takeOver") await task.run(() => backend.recover(network, wallet));
    if (!task.failure) onclose();
  }
</script>

{#if orders}
  <Orders {orders} onback={() => (orders = undefined)} onclose={finish} />
{:else if choosingWallet}
  <WhichWallet title="Which wallet is {whose}?" lead="It signs this order. The owner’s isn’t needed." {owner} onback={() => (choosingWallet = false)} onchosen={prepare} />
{:else}
  <Page
    {title}
    lead="Whose agents are they, and where?"
    back={{ label: "Cancel", action: onback }}
    next={{ action: () => (choosingWallet = true), disabled: !isFilled || task.running }}
  >
    <section class="card stack">
      <label class="row small">
        Network
        <select class="control" bind:value={network}>
          {#each networks.value ?? [] as { name, label } (name)}<option value={name}>{label}</option>{/each}
        </select>
      </label>
      <Field label="The present owner’s address" mono placeholder="0x…" bind:value={owner} />
      {#if errand === "recover"}
        <Field label="The new owner’s address" mono placeholder="0x…" hint="Read it from the new device’s own screen." bind:value={to} />
      {/if}
    </section>
    {#if task.running}<Waiting text="Reading the chain…" />{/if}
    <Problem failure={task.failure ?? networks.failure} />
  </Page>
{/if}
