<!-- Asks where handoffs go and what they may tell the agent, then gives the orders that save them. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Choice from "../../components/Choice.svelte";
  import GroupError from "../../components/GroupError.svelte";
  import Icon from "../../components/Icon.svelte";
  import Modal from "../../components/Modal.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type Failure, type HandoffTarget, type AnyOrder } from "../../lib/backend";
  import { showFirstProblem } from "../../lib/focus";
  import { Task } from "../../lib/task.svelte";
  import Orders from "./Orders.svelte";

  interface Props {
    /** `null` for several, whose handoffs go in a folder. */
    agent: string | null;
    title: string;
    lead: string;
    ordersFor: (target: HandoffTarget) => AnyOrder[] | Promise<AnyOrder[]>;
    onfailure?: (failure: Failure) => void;
    back: { label?: string; action: () => void };
    onclose: () => void;
    children?: Snippet;
  }

  const { agent, title, lead, ordersFor, onfailure, back, onclose, children }: Props = $props();

  const choosing = new Task();
  let path = $state<string>();
  let allowSimulation = $state<boolean>();
  let attempted = $state(false);
  let askingToReplace = $state(false);
  let orders = $state.raw<AnyOrder[]>();
  let position = $state(0);

  async function choose(source: (agent: string | null) => Promise<string | null>) {
    path = (await choosing.run(() => source(agent))) ?? path;
  }

  async function review(replace: boolean) {
    attempted = true;
    askingToReplace = false;
    if (allowSimulation === undefined || !path) return showFirstProblem();
    const target = { path, replace, allowSimulation };
    orders = await choosing.run(async () => ordersFor(target));
  }

  function intercept(failure: Failure) {
    onfailure?.(failure);
    if (failure.code !== "destination_exists") return;
    orders = undefined;
    askingToReplace = true;
  }

  void choose(backend.suggestDestination);
</script>

{#if orders}
  <Orders {orders} bind:position {intercept} onback={() => (orders = undefined)} {onclose} />
{:else}
  <Page {title} {lead} {back} next={{ label: "Review", action: () => review(false), disabled: choosing.running }}>
    <section class="card stack tight">
      <h2>{agent === null ? "Save the handoffs in" : "Save as"}</h2>
      <div class="row">
        <p class="grow row quote"><Icon name="file" /><code class="grow">{path}</code></p>
        <button type="button" onclick={() => choose(backend.chooseDestination)}>Change…</button>
      </div>
      <p class="muted small">Only your user can read a handoff. Keep it out of shared and cloud-synced folders.</p>
    </section>
    <Problem failure={choosing.failure} />

    <div class="stack tight" role="radiogroup" aria-labelledby="consent">
      <h2 id="consent">May the agent check its actions with the account itself?</h2>
      <p class="muted small">
        The agent’s tools check each action before sending it, but their check answers “unknown” for every account, and
        their instructions say to stop there. The account can give the exact answer instead. Either way, the chain
        enforces all your limits.
      </p>
      <Choice
        group="consent"
        title="Yes, ask the account"
        text="The handoff opens with your instruction to simulate each action against the account. A denial is still final."
        checked={allowSimulation === true}
        onchoose={() => (allowSimulation = true)}
      />
      <Choice
        group="consent"
        title="No, leave its instructions as they are"
        text="An agent that follows them to the letter stops at “unknown”, and never pays."
        checked={allowSimulation === false}
        onchoose={() => (allowSimulation = false)}
      />
      <GroupError
        error={attempted && allowSimulation === undefined ? "Choose one: only you can decide this." : undefined}
      />
    </div>
    {@render children?.()}
  </Page>
{/if}

{#if askingToReplace}
  <Modal
    title={agent === null ? "Replace the files?" : "Replace the file?"}
    confirm={{ label: "Replace", danger: true, action: () => review(true) }}
    cancelLabel="Keep it"
    oncancel={() => (askingToReplace = false)}
  >
    <p>
      {agent === null ? "There are handoffs of the same name in" : "There is already a file at"}
      <code>{path}</code>. What is replaced is lost.
    </p>
  </Modal>
{/if}
