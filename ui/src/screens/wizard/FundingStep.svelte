<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Field from "../../components/Field.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type NetworkView, type Route, type Setup } from "../../lib/backend";
  import { feedbackFrom } from "../../lib/feedback";
  import { showFirstProblem } from "../../lib/focus";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import FundingFields from "../order/FundingFields.svelte";

  interface Props {
    setup: Setup;
    network: NetworkView;
    onnetwork: (network: NetworkView) => void;
    onback: () => void;
    onnext: () => void;
  }

  let { setup = $bindable(), network, onnetwork, onback, onnext }: Props = $props();

  // A URL may hold a credential, so it stays out of the draft.
  let bundlerUrl = $state("");
  let attempted = $state(false);

  const saving = new Task();
  const fundingCheck = new Live(
    () => setup.funding,
    (funding) => backend.checkFunding(network.name, funding),
  );
  const formCheck = new Live(
    () => [setup.route, setup.limits.form] as const,
    (typed) => backend.checkForm(network.name, ...typed, null),
  );

  const bundled = $derived(setup.route === "bundler");
  const bundlerMissing = $derived(bundled && !network.bundlerHost && !bundlerUrl.trim());
  const bundlerError = $derived(
    saving.failure?.message ?? (attempted && bundlerMissing ? "Give a bundler’s URL, or choose Direct." : undefined),
  );

  function choose(route: Route) {
    setup.route = route;
    // Through a bundler the agent key needs no gas. Going direct again brings back the suggestion.
    setup.funding.agentGas = route === "bundler" ? "" : null;
  }

  async function saveBundler(): Promise<boolean> {
    if (!bundled || !bundlerUrl.trim()) return !bundlerMissing;
    const settings = { name: network.name, rpcUrls: [], agentRpcUrl: null, bundlerUrl: bundlerUrl.trim() };
    const changed = await saving.run(() => backend.setNetwork(settings));
    if (!changed) return false;
    onnetwork(changed);
    bundlerUrl = "";
    return true;
  }

  async function next() {
    const [funding, form, bundlerReady] = await Promise.all([
      fundingCheck.refresh(),
      formCheck.refresh(),
      saveBundler(),
    ]);
    attempted = true;
    const budgetFine = form?.errors.every(({ field }) => field !== "gasBudget");
    if (funding?.errors.length === 0 && budgetFine && bundlerReady) onnext();
    else await showFirstProblem();
  }
</script>

<Page
  title="How is it paid for?"
  lead="Choose how the agent’s actions reach the network, and what to put in now. You can add more later."
  back={{ action: onback }}
  next={{ label: "Review", action: next, disabled: saving.running }}
>
  <div class="columns" role="radiogroup" aria-label="Route">
    <Choice
      group="route"
      title="Direct"
      text="The agent sends its own transactions. Simplest, and cheapest."
      checked={!bundled}
      onchoose={() => choose("direct")}
    />
    <Choice
      group="route"
      title="Through a bundler"
      text={network.bundlerUnsupported ?? "A service sends them, and the account pays the fees, up to a budget."}
      checked={bundled}
      disabled={network.bundlerUnsupported !== null}
      onchoose={() => choose("bundler")}
    />
  </div>

  {#if bundled}
    <section class="card columns">
      <Field
        label="Bundler URL"
        mono
        placeholder={network.bundlerHost ? `Keep ${network.bundlerHost}` : "https://"}
        hint="HTTPS, for EntryPoint v0.6. It goes in the handoff."
        error={bundlerError}
        bind:value={bundlerUrl}
      />
      <Field
        label="Gas budget"
        unit={network.assets[0]?.symbol}
        hint="The most that the agent’s fees can ever cost you."
        {...feedbackFrom(formCheck.value, attempted)("gasBudget", setup.limits.form.gasBudget)}
        bind:value={setup.limits.form.gasBudget}
      />
    </section>
  {/if}

  <FundingFields
    bind:funding={setup.funding}
    {network}
    owner={setup.owner}
    route={setup.route}
    spendable={setup.limits.form.assets.map(({ asset }) => asset)}
    feedback={feedbackFrom(fundingCheck.value, true)}
  />
  <Problem failure={fundingCheck.failure ?? formCheck.failure} />
</Page>
