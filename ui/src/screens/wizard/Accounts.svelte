<!-- A device's accounts on each path scheme, with balances, for the owner to recognise theirs by. -->
<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import { backend, type NetworkView, type PathScheme, type WalletAccount, type WalletKind } from "../../lib/backend";
  import type { Task } from "../../lib/task.svelte";

  interface Props {
    kind: WalletKind;
    networks: NetworkView[];
    task: Task;
    path: string;
  }

  let { kind, networks, task, path = $bindable() }: Props = $props();

  const schemes: Record<PathScheme, string> = {
    ledgerLive: "Ledger Live",
    bip44: "Trezor Suite and MetaMask",
    legacy: "Legacy",
  };

  let network = $state<string>();
  let pages = $state.raw<WalletAccount[][]>([]);

  // Those with money first, as the owner's is most likely among them.
  const hasMoney = ({ balance }: WalletAccount) => Number(balance !== null && balance.units !== "0");
  const accounts = $derived(pages.flatMap((page) => [...page].sort((a, b) => hasMoney(b) - hasMoney(a))));

  async function list() {
    const page = await task.run((session) => backend.walletAccounts(kind, network ?? "", pages.length, session));
    if (page) pages = [...pages, page];
  }
</script>

<fieldset class="stack tight" disabled={task.running} aria-label="Accounts on the device">
  <div class="row">
    <label class="row small">
      With balances on
      <select class="control" bind:value={network} onchange={() => (pages = [])}>
        {#each networks as { name, label } (name)}<option value={name}>{label}</option>{/each}
      </select>
    </label>
    <button type="button" onclick={list}>{pages.length > 0 ? "List more accounts" : "List its accounts"}</button>
  </div>
  {#each accounts as account (account.path)}
    <Choice
      group="account"
      title={account.address}
      text="{account.path} · {account.schemes.map((scheme) => schemes[scheme]).join(', ')}"
      checked={path === account.path}
      onchoose={() => (path = account.path)}
    >
      {#snippet aside()}
        <span class="small">{account.enrolled ? "Connected · " : ""}{account.balance?.text ?? "Balance unknown"}</span>
      {/snippet}
    </Choice>
  {/each}
</fieldset>
