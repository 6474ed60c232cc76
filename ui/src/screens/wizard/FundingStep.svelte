<script lang="ts">
  import { untrack } from "svelte";
  import Choice from "../../components/Choice.svelte";
  import Field from "../../components/Field.svelte";
  import Fold from "../../components/Fold.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type NetworkView, type Setup } from "../../lib/backend";
  import { feedbackFrom } from "../../lib/feedback";
  import { showFirstProblem } from "../../lib/focus";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import FundingFields from "../order/FundingFields.svelte";
  import { chooseSender, senderOf } from "./draft";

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

  const notes = { app: "This app sends its transactions", agent: "It sends its own transactions", bundler: "A bundler sends its transactions" };
  const sender = $derived(senderOf(setup));
  const bundled = $derived(sender === "bundler");
  let advanced = $state(untrack(() => bundled));
  const bundlerMissing = $derived(bundled && !network.bundlerHost && !bundlerUrl.trim());
  const bundlerError = $derived(
    saving.failure?.message ?? (attempted && bundlerMissing ? "Give a bundler’s URL, or choose another way." : undefined),
  );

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
    advanced ||= !budgetFine || !bundlerReady;
    if (funding?.errors.length === 0 && budgetFine && bundlerReady) onnext();
    else await showFirstProblem();
  }
</script>

<Page
  title="How much goes in?"
  lead="Choose what to put in now. You can add more later."
  back={{ action: onback }}
  next={{ label: "Review", action: next, disabled: saving.running }}
>
  <FundingFields
    bind:funding={setup.funding}
    {network}
    owner={setup.owner}
    route={setup.route}
    relayed={setup.relayed}
    spendable={setup.limits.form.assets.map(({ asset }) => asset)}
    feedback={feedbackFrom(fundingCheck.value, true)}
  />

  <Fold title="Advanced" note={notes[sender]} bind:open={advanced}>
    <div class="stack tight" role="radiogroup" aria-label="Who sends its transactions">
      <Choice
        group="route"
        title="Through this app"
        text="The agent needs no gas. It pays with aegis-agent, while this app runs."
        checked={sender === "app"}
        onchoose={() => chooseSender(setup, "app")}
      />
      <Choice
        group="route"
        title="With its own gas"
        text="It can pay while this computer is off, and with the vendor’s tools too. The fees are the lowest."
        checked={sender === "agent"}
        onchoose={() => chooseSender(setup, "agent")}
      />
      <Choice
        group="route"
        title="Through a bundler"
        text={network.bundlerUnsupported ?? "A service sends them, and the account pays the fees, up to a budget."}
        checked={bundled}
        disabled={network.bundlerUnsupported !== null}
        onchoose={() => chooseSender(setup, "bundler")}
      />
    </div>

    {#if sender !== "agent"}
      <section class="card columns">
        {#if bundled}
          <Field
            label="Bundler URL"
            mono
            placeholder={network.bundlerHost ? `Keep ${network.bundlerHost}` : "https://"}
            hint="HTTPS, for EntryPoint v0.6. It goes in the handoff."
            error={bundlerError}
            bind:value={bundlerUrl}
          />
        {/if}
        <Field
          label="Gas budget"
          unit={network.assets[0]?.symbol}
          hint="The most that the agent’s fees can cost you, until you top it up."
          {...feedbackFrom(formCheck.value, attempted)("gasBudget", setup.limits.form.gasBudget)}
          bind:value={setup.limits.form.gasBudget}
        />
      </section>
    {/if}
  </Fold>
  <Problem failure={fundingCheck.failure ?? formCheck.failure} />
</Page>
