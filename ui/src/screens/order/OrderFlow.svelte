<!-- Any order's road through the window: plan, review, sign, and how it ended. -->
<script lang="ts">
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Prompt from "../../components/Prompt.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type Failure, type Outcome, type Review, type Session } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import HandoffSaved from "./HandoffSaved.svelte";
  import ReviewPage from "./ReviewPage.svelte";
  import Signing from "./Signing.svelte";

  interface Props {
    /** Called again to try again: the backend resumes the order, and repeats no step. */
    plan: (session: Session) => Promise<Review>;
    onback: () => void;
    /** After the order is done. */
    onclose: () => void;
    closeLabel?: string;
    /** After it was sent but isn't confirmed. By default, `onclose`. */
    onleave?: () => void;
    onconfirmed?: () => void;
    onsigning?: (signing: boolean) => void;
    /** Sees each failure first, and may close the flow to deal with it. */
    intercept?: (failure: Failure) => void;
    handoffFollows?: boolean;
    danger?: boolean;
  }

  const {
    plan,
    onback,
    onclose,
    closeLabel = "Back to your agents",
    onleave,
    onconfirmed,
    onsigning,
    intercept,
    handoffFollows,
    danger,
  }: Props = $props();

  const planning = new Task();
  const applying = new Task();

  let review = $state.raw<Review>();
  let outcome = $state.raw<Outcome>();
  let signing = $state(false);
  let changed = $state(false);
  let acknowledged = $state<Record<string, boolean>>({});

  $effect(() => onsigning?.(signing));

  async function prepare(wasStale = false) {
    review = outcome = undefined;
    signing = false;
    changed = wasStale;
    review = await planning.run(plan);
    if (planning.failure) intercept?.(planning.failure);
  }

  async function sign({ id, warnings }: Review) {
    signing = true;
    const codes = warnings.filter(({ message }) => acknowledged[message]).map(({ code }) => code);
    outcome = await applying.run((session) => backend.apply(id, codes, session));
    if (outcome?.confirmed) onconfirmed?.();
    if (applying.failure?.code === "stale_review") await prepare(true);
    else if (applying.failure) intercept?.(applying.failure);
  }

  function abandon() {
    planning.cancel();
    onback();
  }

  function stoppedTitle({ code }: Failure): string {
    if (code === "rejected") return "Rejected on the device";
    return code === "cancelled" ? "Cancelled" : "This didn’t finish";
  }

  void prepare();
</script>

{#if !review}
  <Page
    title={planning.failure ? "This can’t be signed yet" : "Preparing the review"}
    back={{ action: abandon }}
    next={planning.failure && { label: "Try again", action: () => prepare() }}
  >
    {#if planning.running}<Waiting text={planning.progress?.message ?? "Trying it out on the network…"} />{/if}
    <Problem failure={planning.failure} />
  </Page>
{:else if !signing}
  <ReviewPage {review} {changed} {handoffFollows} {danger} bind:acknowledged {onback} onsign={sign} />
{:else if outcome?.confirmed && outcome.handoff}
  <HandoffSaved handoff={outcome.handoff} {onclose} />
{:else if outcome}
  {const { confirmed, transactions } = $derived(outcome)}
  <Page
    title={confirmed ? "Done" : "Sent, but not confirmed yet"}
    lead={review.title}
    back={confirmed ? undefined : { label: "Finish later", action: onleave ?? onclose }}
    next={confirmed ? { label: closeLabel, action: onclose } : { label: "Check again", action: () => prepare() }}
  >
    {#if confirmed}
      <Notice tone="good">Confirmed, and read back from the chain.</Notice>
    {:else}
      <Notice tone="caution">
        The network has the transaction, and may still confirm it. Checking again never sends it twice.
      </Notice>
    {/if}
    <Signing {review} task={applying} run={confirmed ? "done" : "stopped"} />
    {#if transactions.length > 0}
      <Fold title="Transactions">
        <Facts lines={transactions.map((text, index) => ({ label: `Transaction ${String(index + 1)}`, text }))} />
      </Fold>
    {/if}
  </Page>
{:else if applying.failure}
  <Page
    title={stoppedTitle(applying.failure)}
    lead={review.title}
    back={{ action: onback }}
    next={{ label: "Try again", action: () => prepare() }}
  >
    <Problem failure={applying.failure} />
    <Signing {review} task={applying} run="stopped" />
    <p class="muted small">Your answers are kept. Trying again picks up where this stopped, and repeats no step.</p>
  </Page>
{:else}
  <Page
    title={applying.progress?.stage === "signing" && review.wallet.kind !== "practice"
      ? `Confirm on your ${review.wallet.model}`
      : "Working on it"}
    lead={review.title}
    back={{ label: "Cancel", action: () => applying.cancel() }}
  >
    <Signing {review} task={applying} run="running" />
  </Page>
{/if}

{#each [planning, applying] as task (task)}
  {#if task.question}{#key task.question}<Prompt {task} question={task.question} />{/key}{/if}
{/each}
