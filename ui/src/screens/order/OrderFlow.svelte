<!-- Any order's road through the window: plan, review, sign, and how it ended. -->
<script lang="ts">
  import { onDestroy, untrack } from "svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Prompt from "../../components/Prompt.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import type * as T from "../../lib/backend";
  import SafeWaiting from "../safe/SafeWaiting.svelte";
  import Ending from "./Ending.svelte";
  import { Flow } from "./flow.svelte";
  import ReviewPage from "./ReviewPage.svelte";
  import Signing from "./Signing.svelte";

  interface Props {
    /** Planned again to try again: the backend resumes it, and repeats no step. */
    order: T.AnyOrder | T.OpenOrder;
    /** For an open order whose transaction is stuck. */
    remedy?: T.Remedy;
    /** `null` is the wallet's usual way. */
    signing?: T.Signing | null;
    onback: () => void;
    /** After the order is done. */
    onclose: () => void;
    closeLabel?: string;
    /** After it was cancelled, or sent but isn't confirmed. By default, `onclose`. */
    onleave?: () => void;
    /** Offered after a failure, where other orders are waiting. */
    onskip?: () => void;
    onconfirmed?: () => void;
    onstarted?: (started: boolean) => void;
    /** Sees each failure first, and may close the flow to deal with it. */
    intercept?: (failure: T.Failure) => void;
    handoffFollows?: boolean;
  }

  let {
    order,
    remedy,
    signing = $bindable(null),
    onback,
    onclose,
    closeLabel = "Back to your agents",
    onleave,
    onskip,
    onconfirmed,
    onstarted,
    intercept,
    handoffFollows,
  }: Props = $props();

  const flow = new Flow(
    untrack(() => ({ order, remedy })),
    { signing: () => signing, onconfirmed: () => onconfirmed?.(), onfailure: (failure) => intercept?.(failure) },
  );
  const { planning, applying } = flow;
  const { subject, review, outcome, started, changed } = $derived(flow);
  const wordsWouldHelp = $derived(flow.offers("signInWords"));

  $effect(() => onstarted?.(started));
  onDestroy(() => flow.cancel());

  function switchTo(way: T.Signing | null) {
    signing = way;
    void flow.prepare();
  }

  function stoppedTitle({ code }: T.Failure): string {
    if (code === "rejected") return "Rejected on the device";
    return code === "cancelled" ? "Cancelled" : "This didn’t finish";
  }

  void flow.prepare();
</script>

{#snippet skip()}
  {#if onskip}<button type="button" onclick={onskip}>Skip to the next order</button>{/if}
{/snippet}

{#snippet waysOn()}
  {#if wordsWouldHelp}
    <button type="button" onclick={() => flow.prepare()}>Try again</button>
  {:else if flow.offers("signDirectly")}
    <button type="button" onclick={() => switchTo("direct")}>Send it with no bundler</button>
  {:else if flow.offers("withdraw") && "agents" in order}
    {const { agents } = $derived(order)}
    <button type="button" onclick={() => flow.sweep(agents)}>Take its money…</button>
  {/if}
  {@render skip()}
{/snippet}

{#if flow.wait}
  <SafeWaiting wait={flow.wait} onready={() => flow.prepare()} onleave={onleave ?? onclose} />
{:else if !review}
  <Page
    title={planning.failure ? "This can’t be signed yet" : "Preparing the review"}
    back={{ action: onback }}
    next={planning.failure && { label: "Try again", action: () => flow.prepare() }}
  >
    {#if planning.running}<Waiting text={planning.progress?.message ?? "Trying it out on the network…"} />{/if}
    <Problem failure={planning.failure} />
    {#snippet extra()}
      {#if planning.failure && signing}
        <button type="button" onclick={() => switchTo(null)}>Sign the usual way</button>
      {:else if planning.failure?.code === "guardian_suspect" && "kind" in order && order.kind !== "fundGuardian"}
        <button type="button" onclick={() => switchTo("direct")}>Sign directly</button>
      {/if}
      {#if planning.failure}{@render skip()}{/if}
    {/snippet}
  </Page>
{:else if !started}
  <ReviewPage
    {review}
    {changed}
    {handoffFollows}
    danger={"kind" in subject.order && subject.order.kind.startsWith("revoke")}
    bind:acknowledged={flow.acknowledged}
    onswitch={review.maySwitch ? switchTo : undefined}
    {onback}
    onsign={(review) => flow.sign(review)}
  />
{:else if outcome}
  {const { transactions } = $derived(outcome)}
  <Ending
    {review}
    {outcome}
    task={applying}
    {closeLabel}
    {onclose}
    onleave={onleave ?? onclose}
    oncheck={() => flow.prepare()}
    onremedy={(remedy) => flow.unstick(transactions, remedy)}
  />
{:else if applying.failure}
  <Page
    title={stoppedTitle(applying.failure)}
    lead={review.title}
    back={{ action: onback }}
    extra={waysOn}
    next={wordsWouldHelp
      ? { label: "Sign in words", action: () => switchTo("readable") }
      : { label: "Try again", action: () => flow.prepare() }}
  >
    <Problem failure={applying.failure} />
    {#if wordsWouldHelp}
      <Notice title="Sign in words instead">Your Ledger then shows the order as text, and that setting can stay off.</Notice>
    {/if}
    {#if flow.offers("leaveOutToken")}
      <Notice title="Go back, and leave out the token that it can’t show">
        You can send that token to the account’s address from another wallet or an exchange.
      </Notice>
    {/if}
    <Signing {review} task={applying} run="stopped" />
    <p class="muted small">Your answers are kept. Trying again picks up where this stopped, and repeats no step.</p>
  </Page>
{:else}
  {const { stage, step } = $derived(applying.progress ?? { stage: "preparing", step: null })}
  {const device = $derived(review.wallet?.kind !== "practice" && !review.steps[step ?? -1]?.byGuardian && review.wallet)}
  <Page
    title={stage === "signing" && device ? `Confirm on your ${device.model}` : "Working on it"}
    lead={review.title}
    back={{ label: stage === "confirming" ? "Stop waiting" : "Cancel", action: () => applying.cancel() }}
  >
    <Signing {review} task={applying} run="running" />
  </Page>
{/if}

{#each [planning, applying] as task (task)}
  {#if task.question}{#key task.question}<Prompt {task} question={task.question} />{/key}{/if}
{/each}
