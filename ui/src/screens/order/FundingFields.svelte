<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Fold from "../../components/Fold.svelte";
  import { assetNames, knownAsset, NATIVE } from "../../lib/assets";
  import { backend, type Funding, type NetworkView, type Route } from "../../lib/backend";
  import type { Feedback } from "../../lib/feedback";
  import { Live } from "../../lib/live.svelte";
  import HiddenTokens from "./HiddenTokens.svelte";

  interface Props {
    funding: Funding;
    network: NetworkView;
    owner: string;
    /** Left out while it is still to be made. */
    account?: string;
    route: Route;
    /** Whether this app sends the agent's transactions. */
    relayed?: boolean;
    /** The assets that the agent may spend, which are offered first. */
    spendable: string[];
    feedback: Feedback;
  }

  let { funding = $bindable(), network, owner, account, route, relayed, spendable, feedback }: Props = $props();

  const advice = new Live(
    () => [network.name, owner] as const,
    (of) => backend.fundingAdvice(...of),
  );

  const safes = new Live(() => owner, backend.safes);
  const isSafe = $derived(safes.value?.some(({ address }) => address === owner) ?? false);
  const holder = $derived(isSafe ? "The Safe" : "Your wallet");

  const coin = $derived(network.assets[0]?.symbol);
  // An amount that was typed is never out of sight, even for an asset that has since left the limits.
  const typedBefore = funding.assets.filter(({ amount }) => amount.trim()).map(({ asset }) => asset);
  const hadDeposit = funding.deposit !== "";
  const offered = $derived([...new Set([...spendable, ...typedBefore])]);
  const others = $derived(assetNames(network).filter((name) => !offered.includes(name)));

  $effect(() => {
    if (route === "direct" && advice.value) funding.agentGas ??= advice.value.suggestedAgentGas.text;
  });

  function setAmount(asset: string, amount: string) {
    const payment = funding.assets.find((payment) => payment.asset === asset);
    if (payment) payment.amount = amount;
    else funding.assets.push({ asset, amount });
  }

  function holding(asset: string): string | undefined {
    const index = assetNames(network).indexOf(asset);
    if (index < 0 || !(advice.value ?? advice.failure)) return undefined;
    const balance = advice.value?.balances[index];
    return balance ? `${holder} has ${balance.text}` : `${holder}’s balance is unknown`;
  }
</script>

{#snippet payment(asset: string)}
  {const index = $derived(funding.assets.findIndex((payment) => payment.asset === asset))}
  {const amount = $derived(funding.assets[index]?.amount ?? "")}
  {const symbol = $derived(knownAsset(network, asset)?.symbol)}
  <Field
    label="{symbol ?? asset} to send"
    unit={symbol}
    placeholder="None"
    hint={holding(asset)}
    {...feedback(`funding.assets.${String(index)}`, amount)}
    bind:value={() => amount, (typed) => setAmount(asset, typed)}
  />
{/snippet}

{#snippet agentGas()}
  <Field
    label="Gas for the agent key"
    unit={coin}
    placeholder="None"
    hint={isSafe ? "From your own wallet, if the order is signed in words." : holding(NATIVE)}
    {...feedback("funding.agentGas", funding.agentGas ?? "")}
    bind:value={() => funding.agentGas ?? "", (typed) => (funding.agentGas = typed)}
  />
{/snippet}

{#snippet deposit()}
  <Field
    label="Deposit"
    unit={coin}
    placeholder={relayed && !account ? "The usual amount" : "None"}
    hint={relayed
      ? "The account pays the agent’s fees from this. It stays yours, and you can withdraw it."
      : route === "bundler"
        ? `Held by the EntryPoint to pay the bundler. Without it, the account pays from its own ${coin ?? NATIVE}.`
        : "Held by the EntryPoint. The direct route doesn’t use it."}
    {...feedback("funding.deposit", funding.deposit)}
    bind:value={funding.deposit}
  />
{/snippet}

<section class="card stack">
  <div>
    <h2>Money for the account</h2>
    <p class="muted small">
      {isSafe
        ? "It comes from the Safe, through its Transaction Builder, and only the Safe can withdraw it."
        : "It stays yours, and you can withdraw it. Each token that you send is one confirmation."}
    </p>
  </div>
  {#if offered.length > 0}
    <div class="pairs">
      {#each offered as asset (asset)}{@render payment(asset)}{/each}
    </div>
  {/if}
  {#if others.length > 0}
    <Fold title="Other assets" open={offered.length === 0}>
      <div class="pairs">
        {#each others as asset (asset)}{@render payment(asset)}{/each}
      </div>
    </Fold>
  {/if}
  <HiddenTokens bind:funding {network} {owner} {account} />
</section>

<section class="card stack">
  <h2>Money for network fees</h2>
  {#if route === "direct"}
    <div class="pairs">
      {@render agentGas()}
      <p class="muted small aside">
        The agent pays its own fees from this. It is outside your limits and you can’t withdraw it, so keep it small.
      </p>
    </div>
    <Fold title="EntryPoint deposit" open={hadDeposit}>{@render deposit()}</Fold>
  {:else}
    {@render deposit()}
    {#if relayed && account}<Fold title="For the vendor’s tools">{@render agentGas()}</Fold>{/if}
  {/if}
</section>

<style>
  .pairs {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 12px 16px;
  }
  .aside {
    margin-top: 22px;
  }
</style>
