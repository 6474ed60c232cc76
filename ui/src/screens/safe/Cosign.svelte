<!-- Adds a wallet's signature to an order that someone else began. -->
<script lang="ts">
  import Facts from "../../components/Facts.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type NetworkView, type OpenedOrder, type WalletView } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { count } from "../../lib/words";
  import OrderFlow from "../order/OrderFlow.svelte";
  import WalletStep from "../wizard/WalletStep.svelte";
  import Cosigners from "./Cosigners.svelte";

  const { onpractice, onclose }: { onpractice: (practice: boolean) => void; onclose: () => void } = $props();

  const task = new Task();
  let step = $state<"file" | "wallet" | "review" | "signed">("file");
  let opened = $state.raw<OpenedOrder>();
  let networks = $state.raw<NetworkView[]>([]);
  let wallets = $state.raw<WalletView[]>([]);
  let wallet = $state("");

  const network = $derived(networks.find(({ name }) => name === opened?.order.network));

  $effect(() => onpractice(network?.practice ?? false));

  async function open() {
    await task.run(async () => {
      opened = undefined;
      opened = (await backend.openOrderFile()) ?? undefined;
      [networks, wallets] = await Promise.all([backend.networks(), backend.wallets()]);
      wallet = wallets.find(({ address }) => opened?.order.signatures.unsigned.includes(address))?.address ?? "";
    });
  }
</script>

{#snippet another()}
  {#if opened}<button type="button" onclick={open}>Open another…</button>{/if}
{/snippet}

{#if !opened || step === "file"}
  <Page
    title="Co-sign an order of a Safe’s"
    lead="Open the file that another co-signer sent you. Nothing in it is trusted: the app works out the words itself, and checks them against the chain."
    back={{ action: onclose }}
    extra={another}
    next={opened
      ? { action: () => (step = "wallet"), disabled: task.running }
      : { label: "Open the file…", action: open, disabled: task.running }}
  >
    {#if task.running}<Waiting text="Checking the order…" />{/if}
    <Problem failure={task.failure} />
    {#if opened}
      <div class="card">
        <Facts
          lines={[
            { label: "Safe", text: opened.order.safe },
            { label: "Network", text: network?.label ?? opened.order.network },
          ]}
        />
      </div>
      <Cosigners signatures={opened.order.signatures} />
    {/if}
  </Page>
{:else if step === "wallet"}
  <WalletStep
    bind:owner={wallet}
    enrolled={wallets}
    {networks}
    asking={{
      title: "Which wallet signs?",
      lead: "It must be one of the Safe’s co-signers. You read the whole order before you sign.",
    }}
    onpractice={() => undefined}
    onback={() => (step = "file")}
    onnext={() => (step = "review")}
  />
{:else if step === "review"}
  <OrderFlow
    order={{ kind: "cosign", file: opened.file, wallet }}
    onconfirmed={() => (step = "signed")}
    onback={() => (step = "wallet")}
    {onclose}
  />
{:else}
  {const missing = $derived(opened.order.signatures.missing - 1)}
  <Page title="Your signature is in the file" next={{ label: "Close", action: onclose }}>
    <Notice tone="good">
      {missing > 0
        ? `It needs ${count(missing, "more signature")}. Pass it to another co-signer.`
        : "That is enough. Send it back to whoever began the order, who finishes it."}
    </Notice>
    <p class="quote"><code>{opened.file}</code></p>
  </Page>
{/if}
