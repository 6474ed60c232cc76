<script lang="ts">
  import { onMount, untrack } from "svelte";
  import Choice from "../../../components/Choice.svelte";
  import Field from "../../../components/Field.svelte";
  import Icon from "../../../components/Icon.svelte";
  import Notice from "../../../components/Notice.svelte";
  import Page from "../../../components/Page.svelte";
  import Problem from "../../../components/Problem.svelte";
  import Warnings from "../../../components/Warnings.svelte";
  import { backend, type FieldError, type NetworkView, type PolicyForm, type Role, type Route } from "../../../lib/backend";
  import { feedbackFrom } from "../../../lib/feedback";
  import { reveal, showFirstProblem } from "../../../lib/focus";
  import { Live } from "../../../lib/live.svelte";
  import { Task } from "../../../lib/task.svelte";
  import Actions from "./Actions.svelte";
  import Assets from "./Assets.svelte";
  import Budgets from "./Budgets.svelte";
  import Recipients from "./Recipients.svelte";
  import { isBlank, RoleForms, roleOf } from "./roles.svelte";
  import Timing from "./Timing.svelte";
  import Venues from "./Venues.svelte";

  interface Props {
    form: PolicyForm;
    route: Route;
    network: NetworkView;
    /** The agent whose limits these are, if it exists already. */
    agent?: string;
    /** A hosted account has no budgets, so none is offered. */
    hosted?: boolean;
    onback: () => void;
    onnext: () => void;
  }

  let { form = $bindable(), route, network, agent, hosted, onback, onnext }: Props = $props();

  const roles: Record<Role, [string, string]> = {
    payer: ["Payer", "Pays the addresses you list. Can’t trade."],
    trader: ["Trader", "Trades on listed venues. Can’t pay anyone."],
    custom: ["Custom", "You choose every action and asset."],
  };

  const task = new Task();
  const forms = new RoleForms();
  let role = $state(untrack(() => roleOf(form, network)));
  let attempted = $state(false);
  let fileNews = $state<string>();

  const check = new Live(
    () => [route, form] as const,
    (typed) => backend.checkForm(network.name, ...typed, agent ?? null),
  );
  const feedback = $derived(feedbackFrom(check.value, attempted));
  // For a new agent, the gas budget is asked for in the next step.
  const asksBudget = $derived(agent !== undefined && route === "bundler");
  const isHere = ({ field }: FieldError) => asksBudget || field !== "gasBudget";
  const errors = $derived(check.value?.errors.filter(isHere) ?? []);
  const pays = $derived(form.actions.includes("transfer"));
  const usesVenues = $derived(form.actions.some((action) => action !== "transfer"));

  async function start(next: Role) {
    forms.keep(role, form);
    role = next;
    const fresh = await task.run(() => forms.open(next, network.name));
    if (fresh) replace(fresh);
  }

  function replace(fresh: PolicyForm) {
    form = fresh;
    attempted = false;
    fileNews = undefined;
  }

  async function load() {
    const loaded = await task.run(() => backend.loadPolicy(network.name, route));
    if (!loaded) return;
    replace(loaded);
    role = roleOf(loaded, network);
    fileNews = "Loaded the policy file.";
  }

  async function save() {
    fileNews = undefined;
    if (!(await isComplete())) return;
    const path = await task.run(() => backend.savePolicy(network.name, route, form));
    if (path) fileNews = `Saved as ${path}`;
  }

  async function isComplete(): Promise<boolean> {
    task.failure = undefined;
    const checked = await check.refresh();
    attempted = true;
    if (checked && !checked.errors.some(isHere)) return true;
    await showFirstProblem();
    return false;
  }

  async function next() {
    if (await isComplete()) onnext();
  }

  onMount(() => {
    if (isBlank(form)) void start(network.roles[0] ?? "custom");
  });
</script>

<Page
  title={agent ? `Change the limits of ${agent}` : "What may it do?"}
  lead={agent
    ? "These replace its present limits. Its handoff keeps working, and what it has spent still counts."
    : "Start from a role, and change anything. A blank limit means nothing, and a blank list nobody."}
  back={{ label: agent && "Cancel", action: onback }}
  next={{ label: agent && "Review", action: next }}
>
  <div class="columns" role="radiogroup" aria-label="Role">
    {#each network.roles as each (each)}
      {const [title, text] = $derived(roles[each])}
      <Choice group="role" {title} {text} checked={role === each} onchoose={() => start(each)} />
    {/each}
  </div>

  <Problem failure={task.failure ?? check.failure} />
  {#if fileNews}<div role="status" {@attach reveal}><Notice tone="good">{fileNews}</Notice></div>{/if}

  {#if role !== "payer"}<Actions bind:form {feedback} />{/if}
  <Assets bind:form {network} {feedback} />
  {#if pays}<Recipients bind:form {feedback} />{/if}
  {#if !hosted || form.budgets.length > 0}<Budgets bind:form {network} {feedback} />{/if}
  {#if usesVenues}<Venues bind:form {network} {feedback} />{/if}
  <Timing bind:form {feedback} />
  {#if asksBudget}
    <section class="card">
      <Field
        label="Gas budget"
        unit={network.assets[0]?.symbol}
        hint="The most that the agent’s fees can cost you from now on."
        {...feedback("gasBudget", form.gasBudget)}
        bind:value={form.gasBudget}
      />
    </section>
  {/if}
  <Warnings warnings={check.value?.warnings ?? []} />

  {#snippet pinned()}
    <div class="sentence" role="status" aria-label="The limits in words">
      <Icon name="limit" />
      {#if check.value?.summary}
        <p class="grow">{check.value.summary}</p>
      {:else}
        <p class="grow muted">{errors[0]?.message ?? "The limits appear here in words as you type."}</p>
      {/if}
    </div>
  {/snippet}

  {#snippet extra()}
    <button type="button" class="quiet" disabled={task.running} onclick={load}>Load a policy file…</button>
    <button type="button" class="quiet" disabled={task.running} onclick={save}>Save as a file…</button>
  {/snippet}
</Page>

<style>
  .sentence {
    display: flex;
    gap: 10px;
    max-height: 22vh;
    margin-bottom: 12px;
    padding: 10px 14px;
    overflow-y: auto;
    border-radius: var(--radius-small);
    background: var(--accent-soft);
    font-weight: 500;
  }
  .sentence > :global(svg) {
    margin-top: 1px;
    color: var(--accent);
  }
</style>
