<!-- An agent on another system, in the overview. -->
<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import Icon from "../../components/Icon.svelte";
  import Notice from "../../components/Notice.svelte";
  import StateBadge from "../../components/StateBadge.svelte";
  import Warnings from "../../components/Warnings.svelte";
  import type { AgentView, Elsewhere, Order } from "../../lib/backend";
  import { stopping } from "../../lib/stopping.svelte";
  import { fromNow, kindNames, moment } from "../../lib/words";
  import Holdings from "../home/Holdings.svelte";
  import type { OtherAction } from "../screen";
  import Sessions from "./Sessions.svelte";

  interface Props {
    agent: AgentView;
    elsewhere: Elsewhere;
    now: number;
    onact: (action: OtherAction) => void;
    onorder: (order: Order) => void;
  }

  const { agent, elsewhere, now, onact, onorder }: Props = $props();

  const id = $props.id();
  const { kind, state } = $derived(agent);
  const running = $derived(state === "active" || state === "unknown");
  const ended = $derived(kind === "hosted" && state === "revoked");
  const changed = $derived(elsewhere.warnings.find(({ code }) => code === "changed_elsewhere"));
  const [firstLimit, ...otherLimits] = $derived(elsewhere.cannot);
  const facts = $derived(
    [
      ...agent.details,
      { label: "File", text: elsewhere.file ?? "" },
      { label: "Account", text: agent.account },
      { label: "Agent key", text: agent.signer },
      { label: "Owner", text: agent.owner },
      { label: "Permission", text: agent.permissionId },
    ].filter(({ text }) => text),
  );
</script>

{#snippet button(label: string, action: OtherAction)}
  <button type="button" class="compact" onclick={() => onact(action)}>{label}</button>
{/snippet}

<article class="card stack" aria-labelledby={id}>
  <div class="stack tight">
    <div class="row">
      <h2 {id}><bdi>{agent.name}</bdi></h2>
      {#if kind === "nexus" && state === "revoked"}<Badge text="No session" />{:else}<StateBadge {state} />{/if}
      <span class="grow"></span>
      <Badge text={kindNames[kind]} />
      {#if agent.practice}
        <Badge tone="practice" icon="flask" text="Practice" />
      {:else if agent.networkLabel}
        <Badge text={agent.networkLabel} />
      {/if}
    </div>
    {#if ended}
      <p class="muted">Its permission has ended for good, and it can move nothing.</p>
    {:else if agent.summary}
      <p class="muted">{state === "unknown" ? "When last read: " : ""}{agent.summary}</p>
    {/if}
    {#if agent.note}<p class="small"><bdi>{agent.note}</bdi></p>{/if}
  </div>

  {#if state === "unknown"}
    <Notice tone="caution" title="Its state is unknown. It may still be able to spend.">
      <p>{agent.problem} {agent.readAt ? `Last read ${fromNow(agent.readAt, now)}.` : ""}</p>
    </Notice>
  {/if}
  {#if running && agent.unwatchedSince}
    <Notice tone="caution">Unwatched since {moment(agent.unwatchedSince)}. The watch catches up as soon as it can be read.</Notice>
  {/if}
  {#if changed}
    <Notice tone="caution">{changed.message}{#snippet actions()}{@render button("Check it…", "edit")}{/snippet}</Notice>
  {/if}
  <Warnings warnings={elsewhere.warnings.filter((warning) => warning !== changed)} />

  {#if elsewhere.deposit}<Holdings {agent} {now} {state} assets={agent.assets} deposit={elsewhere.deposit} />{/if}
  <Sessions
    sessions={elsewhere.sessions}
    onrevoke={(session) => onorder({ kind: "revokeSessions", agent: agent.name, sessions: [session] })}
  />

  <div class="stack tight">
    <p class="muted small">{firstLimit}</p>
    <Fold title="What else it can’t do">
      <ul class="bullets small">
        {#each otherLimits as limit (limit)}<li>{limit}</li>{/each}
      </ul>
    </Fold>
    <Fold title="Details"><Facts lines={facts} /></Fold>
  </div>

  <div class="row">
    {#if kind === "chaingpt"}
      {@render button("Change limits", "edit")}
    {:else if state !== "pending"}
      {#if kind === "nexus"}{@render button("Grant a session", "grant")}{/if}
      {#if !ended}{@render button("Fund", "fund")}{/if}
      {@render button("Withdraw", "withdraw")}
    {/if}
    {@render button("More…", "more")}
    <span class="grow"></span>
    {#if kind === "chaingpt" && running}
      <button type="button" class="compact" onclick={() => stopping.start([agent.name])}>
        <Icon name="pause" size={16} />Freeze
      </button>
    {:else if kind === "chaingpt"}
      {@render button("Unfreeze…", "unfreeze")}
    {:else if running || state === "frozen"}
      <button type="button" class="compact danger" onclick={() => onact("revoke")}>
        <Icon name="stop" size={16} />{kind === "nexus" ? "Revoke all" : "Revoke"}
      </button>
    {/if}
  </div>
</article>

<style>
  h2 {
    min-width: 0;
    font-size: 17px;
  }
</style>
