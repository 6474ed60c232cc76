<!-- ChainGPT's policy file as a form. Only the fields that the owner touched are sent back. -->
<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Fold from "../../components/Fold.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Tick from "../../components/Tick.svelte";
  import { type AgentView, backend, type ChainGptBlock, type ChainGptField, type Failure } from "../../lib/backend";
  import { showFirstProblem } from "../../lib/focus";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";

  const BLOCKS: [ChainGptBlock, string][] = [
    ["evm", "EVM networks"],
    ["solana", "Solana"],
    ["tron", "Tron"],
    ["erc4337", "Smart accounts (ERC-4337)"],
    ["general", "All of them"],
  ];

  const { agent, onclose }: { agent: AgentView; onclose: () => void } = $props();

  const file = new Live(() => agent.name, backend.policyFile);
  const accepting = new Task();
  const fields = $state<Record<string, string>>({});
  let reviewing = $state(false);
  let refusal = $state.raw<Failure>();

  const changedElsewhere = $derived(agent.elsewhere?.warnings.some(({ code }) => code === "changed_elsewhere"));
  const textOf = ({ key, value }: ChainGptField) => fields[key] ?? value;
  /** The message has a line for each field at fault, which begins with its key. */
  const errorOf = ({ key }: ChainGptField) =>
    refusal?.message
      .split("\n")
      .find((line) => line.startsWith(`${key}: `))
      ?.slice(key.length + 2);

  function intercept(failure: Failure) {
    if (failure.code !== "chaingpt_invalid" && failure.code !== "chaingpt_changed") return;
    [refusal, reviewing] = [failure, false];
    void (failure.code === "chaingpt_changed" ? file.refresh() : showFirstProblem());
  }

  async function accept(fingerprint: string) {
    await accepting.run(() => backend.acceptPolicyFile(agent.name, fingerprint));
    if (!accepting.failure) onclose();
  }
</script>

{#snippet input(field: ChainGptField)}
  {const { key, label, hint, kind } = $derived(field)}
  {#if kind === "switch"}
    <Tick {label} {hint} bind:checked={() => textOf(field) === "on", (on) => (fields[key] = on ? "on" : "off")} />
  {:else}
    {const isList = $derived(kind === "allowList" || kind === "blockList")}
    <Field
      {label}
      {hint}
      rows={isList ? 2 : undefined}
      mono={isList}
      error={errorOf(field) ?? (field.invalid && !(key in fields) ? "The file’s value isn’t valid. Type it again." : undefined)}
      bind:value={() => textOf(field), (text) => (fields[key] = text)}
    />
  {/if}
{/snippet}

{#if reviewing && file.value}
  <OrderFlow
    order={{ kind: "editPolicyFile", agent: agent.name, fingerprint: file.value.fingerprint, fields }}
    {intercept}
    onback={() => (reviewing = false)}
    {onclose}
  />
{:else}
  <Page
    title="Change the limits of {agent.name}"
    lead={file.value?.summary}
    back={{ label: "Cancel", action: onclose }}
    next={{ label: "Review", action: () => ([refusal, reviewing] = [undefined, true]), disabled: !file.value?.fields.length }}
  >
    <Problem failure={file.failure ?? accepting.failure ?? (refusal?.code === "chaingpt_changed" ? refusal : undefined)} />
    {#if file.value}
      {const { fingerprint, fields: all } = $derived(file.value)}
      {#if changedElsewhere}
        <Notice tone="caution">
          Something other than this app has changed this file. This is what it says now.
          {#snippet actions()}
            <button type="button" class="compact" onclick={() => accept(fingerprint)}>Accept it as it is</button>
          {/snippet}
        </Notice>
      {/if}
      {#each BLOCKS as [block, title] (block)}
        {const own = $derived(all.filter((field) => field.block === block))}
        {#if own.length > 0}
          <div class="card">
            <Fold {title} open={block === "evm" || own.some((field) => field.invalid || errorOf(field))}>
              {#each own as field (field.key)}{@render input(field)}{/each}
            </Fold>
          </div>
        {/if}
      {/each}
    {/if}
  </Page>
{/if}
