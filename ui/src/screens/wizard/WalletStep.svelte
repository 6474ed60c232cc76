<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Field from "../../components/Field.svelte";
  import Fold from "../../components/Fold.svelte";
  import Page from "../../components/Page.svelte";
  import PracticeStatus from "../../components/PracticeStatus.svelte";
  import Problem from "../../components/Problem.svelte";
  import Prompt from "../../components/Prompt.svelte";
  import Tick from "../../components/Tick.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type NetworkView, type WalletKind, type WalletView } from "../../lib/backend";
  import { reveal } from "../../lib/focus";
  import { practiceStart } from "../../lib/practice";
  import { Task } from "../../lib/task.svelte";
  import { walletNames } from "../../lib/words";
  import Accounts from "./Accounts.svelte";

  interface Props {
    owner: string;
    enrolled: WalletView[];
    networks: NetworkView[];
    recovering?: boolean;
    /** For a wallet that isn't the owner's. */
    asking?: { title: string; lead: string };
    /** Whether a Safe is the owner, and the wallet only a co-signer. Left out where that can't be. */
    forSafe?: boolean;
    onpractice: (practice: boolean) => void;
    onback: () => void;
    onnext: () => void;
  }

  let { owner = $bindable(), enrolled, networks, recovering, asking, forSafe = $bindable(), onpractice, onback, onnext }: Props = $props();

  const kinds = [
    ["ledger", "Ledger", "Plug it in, unlock it, and open its Ethereum app."],
    ["trezor", "Trezor", "Plug it in, and close Trezor Suite."],
    ["practice", "Practice wallet", "No device needed. It holds play money, on the practice network only."],
  ] as const;

  const task = new Task();
  let picked = $state.raw<WalletKind | WalletView>();
  let path = $state("");

  const devices = $derived(enrolled.filter(({ kind }) => kind !== "practice"));
  const choice = $derived(
    picked ?? (owner ? devices.find(({ address }) => address === owner) : devices[0]) ?? "practice",
  );
  const newDevice = $derived(choice === "ledger" || choice === "trezor" ? choice : undefined);

  $effect(() => onpractice(choice === "practice"));
  $effect(() => () => task.cancel());

  function pick(next: WalletKind | WalletView) {
    picked = next;
    task.failure = undefined;
  }

  async function connect() {
    const chosen = choice;
    const wallet =
      typeof chosen === "string"
        ? await task.run((session) => backend.connectWallet({ kind: chosen, path: newDevice ? path : "" }, session))
        : chosen;
    if (!wallet) return;
    owner = wallet.address;
    onnext();
  }
</script>

<Page
  title={recovering ? "Which wallet owns your agents?" : "Which wallet is the owner?"}
  lead={recovering
    ? "Every agent, limit and balance is on the chain, so the wallet is all that you need. Nothing is signed."
    : "The owner sets the limits, and is the only one who can change them or take the money back. Its key never leaves the device."}
  {...asking}
  back={{ label: "Cancel", action: task.running ? () => task.cancel() : onback }}
  next={{
    label: newDevice ? `Connect ${walletNames[newDevice]}` : "Continue",
    action: connect,
    disabled: task.running || (choice === "practice" && practiceStart.running),
  }}
>
  <fieldset class="stack tight" disabled={task.running} aria-label="Wallet">
    {#each devices as device (device.address)}
      <Choice
        group="wallet"
        title="Your {device.model}"
        text="{device.address} · {device.path}"
        checked={typeof choice !== "string" && choice.address === device.address}
        onchoose={() => pick(device)}
      />
    {/each}
    {#each kinds as [kind, title, text] (kind)}
      <Choice
        group="wallet"
        title={devices.some((device) => device.kind === kind) ? `Another ${title}` : title}
        {text}
        checked={choice === kind}
        onchoose={() => pick(kind)}
      />
    {/each}
  </fieldset>
  {#if forSafe !== undefined}
    <Tick label="A Safe is the owner" hint="This wallet is one of its co-signers." bind:checked={forSafe} />
  {/if}

  {#if newDevice}
    <Fold title="Use another account on the device">
      {#key newDevice}<Accounts kind={newDevice} {networks} {task} bind:path />{/key}
      <Field
        label="Derivation path"
        mono
        placeholder="The first account"
        hint="Ledger Live’s second account is m/44'/60'/1'/0/0. Trezor Suite’s and MetaMask’s is m/44'/60'/0'/0/1."
        bind:value={path}
      />
    </Fold>
    {#if task.running}
      <div class="card" {@attach reveal}>
        <Waiting text={task.progress?.message ?? `Looking for your ${walletNames[newDevice]}…`} />
      </div>
    {/if}
  {:else if choice === "practice"}
    <PracticeStatus />
  {/if}
  <Problem failure={task.failure} />
</Page>

{#if task.question}{#key task.question}<Prompt {task} question={task.question} />{/key}{/if}
