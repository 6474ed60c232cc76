<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Field from "../../components/Field.svelte";
  import GroupError from "../../components/GroupError.svelte";
  import Modal from "../../components/Modal.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type Failure, type Order } from "../../lib/backend";
  import { showFirstProblem } from "../../lib/focus";
  import { Task } from "../../lib/task.svelte";
  import OrderFlow from "./OrderFlow.svelte";

  const { agent, onclose }: { agent: string; onclose: () => void } = $props();

  const choosing = new Task();
  let path = $state("");
  let allowSimulation = $state<boolean>();
  let attempted = $state(false);
  let askingToReplace = $state(false);
  let order = $state.raw<Order>();

  async function choose(source: () => Promise<string | null>) {
    path = (await choosing.run(source)) ?? path;
  }

  function review(replace: boolean) {
    attempted = true;
    askingToReplace = false;
    if (allowSimulation === undefined || !path.trim()) void showFirstProblem();
    else order = { kind: "export", agent, handoff: { path: path.trim(), replace, allowSimulation } };
  }

  function intercept({ code }: Failure) {
    if (code !== "destination_exists") return;
    order = undefined;
    askingToReplace = true;
  }

  void choose(() => backend.suggestedHandoffPath(agent));
</script>

{#if order}
  {const planned = $derived(order)}
  <OrderFlow
    plan={(session) => backend.plan(planned, session)}
    {intercept}
    onback={() => (order = undefined)}
    {onclose}
  />
{:else}
  <Page
    title="Save the handoff for {agent}"
    lead="One ZIP file, signed by you, with all that the agent needs. Whoever has it can act as the agent, within your limits."
    back={{ label: "Later", action: onclose }}
    next={{ label: "Review", action: () => review(false) }}
  >
    <section class="card">
      <Field
        label="Save as"
        hint="Only your user can read it. Keep it out of shared and cloud-synced folders."
        error={attempted && !path.trim() ? "Say where to save the file." : undefined}
        bind:value={path}
      >
        {#snippet action()}
          <button type="button" onclick={() => choose(() => backend.chooseHandoffPath(path))}>Browse…</button>
        {/snippet}
      </Field>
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
  </Page>
{/if}

{#if askingToReplace}
  <Modal
    title="Replace the file?"
    confirm={{ label: "Replace", danger: true, action: () => review(true) }}
    cancelLabel="Keep it"
    oncancel={() => (askingToReplace = false)}
  >
    <p>There is already a file at <code>{path}</code>. If it is replaced, what it holds is lost.</p>
  </Modal>
{/if}
