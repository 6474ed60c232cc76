<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Facts from "../../components/Facts.svelte";
  import Icon from "../../components/Icon.svelte";
  import Notice from "../../components/Notice.svelte";
  import StateBadge from "../../components/StateBadge.svelte";
  import type { AgentState, AgentView } from "../../lib/backend";
  import { gaps } from "../../lib/news.svelte";
  import { stopping } from "../../lib/stopping.svelte";
  import { followWatch } from "../../lib/watching.svelte";
  import { count, fromNow, moment } from "../../lib/words";
  import type { AgentAction } from "../screen";
  import LeftoverHandoffs from "../agent/LeftoverHandoffs.svelte";
  import Holdings from "./Holdings.svelte";

  interface Props {
    agent: AgentView;
    now: number;
    /** On the agent's own page, which has its name already. */
    opened?: boolean;
    onact: (action: AgentAction) => void;
    ontopup: () => void;
    onchange: () => void;
  }

  const { agent, now, opened, onact, ontopup, onchange }: Props = $props();

  const reasons: Partial<Record<AgentState, string>> = {
    pending: "Its account isn’t on the chain yet. Finish its setup to create it.",
    frozen: "It can move nothing while it is frozen.",
    revoked: "Its permission has ended for good, and it can move nothing.",
    expired: "Its permission has run out, and it can move nothing.",
  };

  const id = $props.id();
  let detailed = $state(false);

  const ended = $derived(agent.state === "revoked" || agent.state === "expired");
  const running = $derived(agent.state === "active" || agent.state === "unknown");
  const watchOf = followWatch();
  const watch = $derived(watchOf(agent.name));
  const hasTripwires = $derived(running && Object.values(watch?.tripwires ?? agent.tripwires).some((response) => response !== "off"));
  const watched = $derived(hasTripwires && agent.state === "active" && watch?.watched);
  const gap = $derived(gaps.get(agent.account));
  const lastRead = $derived(agent.readAt ? `Last read ${fromNow(agent.readAt, now)}.` : "Never read.");
  const sentence = $derived(reasons[agent.state] ?? agent.summary);
  const facts = $derived([
    ...agent.details,
    { label: "Route", text: agent.route === "direct" ? "Direct" : agent.relayed ? "Through this app" : "Through a bundler" },
    ...(agent.number === null ? [] : [{ label: "Number", text: `${String(agent.number)}, in orders on many agents` }]),
    ...(agent.list ? [{ label: "Recipient list", text: agent.list.name }] : []),
    { label: "Account", text: agent.account },
    { label: "Agent key", text: agent.signer },
    ...(agent.gas?.oldKeys.map(({ address }) => ({ label: "Old key", text: address })) ?? []),
    { label: "Owner", text: agent.owner },
    { label: "Permission", text: agent.permissionId },
    ...(gap && watched ? [{ label: "Caught up", text: `On the time from ${moment(gap)} until the app opened.` }] : []),
    { label: "From the chain", text: lastRead },
  ]);
</script>

<article class="card stack" aria-labelledby={id}>
  <div class="stack tight">
    <div class="row">
      <h2 {id} class={{ unseen: opened }}><bdi>{agent.name}</bdi></h2>
      <StateBadge state={agent.state} />
      {#if watched}<Badge icon="eye" text="Watched" />{/if}
      <span class="grow"></span>
      {#if agent.practice}
        <Badge tone="practice" icon="flask" text="Practice" />
      {:else}
        <Badge text={agent.networkLabel} />
      {/if}
      {#if !opened && agent.state !== "pending"}
        <button type="button" class="quiet" onclick={() => onact("agent")}>
          Spending and health<Icon name="chevron" size={14} />
        </button>
      {/if}
    </div>
    {#if sentence}
      <p class="muted">{agent.state === "unknown" ? "When last read: " : ""}{sentence}</p>
    {/if}
    {#if agent.note}<p class="small note"><bdi>{agent.note}</bdi></p>{/if}
  </div>

  {#if agent.state === "unknown"}
    <Notice tone="caution" title="Its state and balances are unknown. It may still be able to spend.">
      <p>{agent.problem} {lastRead}{agent.lastKnown ? ` It was then ${agent.lastKnown.state}, as below.` : ""}</p>
    </Notice>
  {:else if agent.state === "active" && !agent.handoffSaved}
    <Notice tone="caution">
      No handoff for its key was saved on this computer. An agent can’t start without one.
      {#snippet actions()}
        <button type="button" class="compact" onclick={() => onact("handoff")}>Save handoff</button>
      {/snippet}
    </Notice>
  {/if}
  {#if hasTripwires && agent.unwatchedSince && !watch?.watched}
    <Notice tone="caution">
      Unwatched since {moment(agent.unwatchedSince)}. The watch catches up as soon as it can be read.
    </Notice>
  {/if}

  {#if agent.gas?.low}
    <Notice tone="caution">
      Its gas is good for {agent.gas.operationsLeft ? `only about ${count(agent.gas.operationsLeft, "payment")}` : "no payment"}.
      {#snippet actions()}<button type="button" class="compact" onclick={ontopup}>Top up…</button>{/snippet}
    </Notice>
  {/if}
  {#if agent.expiresAt && (agent.expiresSoon || agent.state === "expired")}
    <Notice tone="caution">
      Its permission {agent.expiresSoon ? "expires" : "expired"} on {moment(agent.expiresAt)}.
      {#snippet actions()}<button type="button" class="compact" onclick={() => onact("renew")}>Renew…</button>{/snippet}
    </Notice>
  {/if}
  {#if agent.list?.current === false}
    <Notice tone="caution">
      Its recipients aren’t those of the list <bdi>{agent.list.name}</bdi>. Update it in Settings.
    </Notice>
  {/if}
  {#if !ended}<LeftoverHandoffs agent={agent.name} connection={agent.connection} ondeleted={onchange} />{/if}

  {#if agent.gas}
    <Holdings {agent} {now} state={agent.state} assets={agent.assets} gas={agent.gas} />
  {:else if agent.lastKnown}
    <Holdings {agent} {now} {...agent.lastKnown} stale />
  {/if}

  <div class="row">
    {#if agent.state !== "pending"}
      {#if !ended}<button type="button" class="compact" onclick={() => onact("fund")}>Fund</button>{/if}
      <button type="button" class="compact" onclick={() => onact("withdraw")}>Withdraw</button>
      {#if agent.state !== "revoked"}
        <button type="button" class="compact" onclick={() => onact("limits")}>Change limits</button>
      {/if}
    {/if}
    <button type="button" class="compact" onclick={() => onact("more")}>More…</button>
    <button type="button" class="quiet" aria-expanded={detailed} onclick={() => (detailed = !detailed)}>
      Details<span class={{ turned: detailed }}><Icon name="chevron" size={14} /></span>
    </button>
    <span class="grow"></span>
    {#if running}
      <button type="button" class="compact" onclick={() => stopping.start([agent.name])}>
        <Icon name="pause" size={16} />Freeze
      </button>
    {:else if agent.state === "frozen"}
      <button type="button" class="compact" onclick={() => onact("decide")}>Unfreeze…</button>
    {/if}
    {#if agent.state !== "pending" && agent.state !== "revoked"}
      <button type="button" class="compact danger" onclick={() => onact("revoke")}>
        <Icon name="stop" size={16} />Revoke
      </button>
    {/if}
  </div>

  {#if detailed}<Facts lines={facts} />{/if}
</article>

<style>
  h2 {
    min-width: 0;
    margin-right: 2px;
    font-size: 17px;
  }
  .note {
    white-space: pre-line;
  }
  .turned {
    transform: rotate(90deg);
  }
</style>
