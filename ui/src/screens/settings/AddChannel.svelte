<!-- A topic, token or URL goes to Rust, and only a host comes back. -->
<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Field from "../../components/Field.svelte";
  import Fold from "../../components/Fold.svelte";
  import Modal from "../../components/Modal.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AddedChannel, backend, type NewChannel } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { type Service, services } from "./services";

  const { onadded, oncancel }: { onadded: (added: AddedChannel) => void; oncancel: () => void } = $props();

  const whereFrom = {
    slack: "In Slack, make an app with Incoming Webhooks switched on, add a webhook to a channel, and copy its URL.",
    discord: "In Discord, open the channel’s settings, then Integrations, make a webhook, and copy its URL.",
    webhook: "Each alert is posted there as JSON, and sent again until the server takes it.",
  };

  const task = new Task();
  let kind = $state<Service>("ntfy");
  let chosen = $state(false);
  let secret = $state("");
  let server = $state("");

  function destination(): NewChannel {
    const own = server.trim() || null;
    if (kind === "ntfy") return { kind, server: own, topic: secret.trim() || null };
    return kind === "telegram" ? { kind, api: own, token: secret } : { kind, url: secret };
  }

  async function add() {
    const added = await task.run(() => backend.addAlertChannel(destination()));
    if (added) onadded(added);
  }

  function choose(service: Service) {
    [kind, secret, server, task.failure] = [service, "", "", undefined];
  }
</script>

{#snippet choice(service: Service)}
  <Choice
    group="service"
    {...services[service]}
    checked={kind === service}
    onchoose={() => {
      choose(service);
    }}
  />
{/snippet}

{#if !chosen}
  <Modal title="Where should alerts go?" confirm={{ label: "Continue", action: () => (chosen = true) }} {oncancel}>
    <div class="services">
      <div class="wide">{@render choice("ntfy")}</div>
      <div class="wide">{@render choice("telegram")}</div>
      {@render choice("slack")}
      {@render choice("discord")}
      {@render choice("webhook")}
    </div>
    <p class="muted small">The service can read your alerts: agents’ names, amounts and payees. It can never spend or approve.</p>
  </Modal>
{:else}
  <Modal
    title={kind === "webhook" ? "Alerts to a webhook" : `Alerts in ${services[kind].title}`}
    confirm={{
      label: kind === "ntfy" && !secret.trim() ? "Make a topic" : "Add",
      action: add,
      disabled: task.running || (kind !== "ntfy" && !secret.trim()),
    }}
    cancelLabel="Back"
    oncancel={() => (chosen = false)}
  >
    {#if kind === "ntfy"}
      <p>Install the ntfy app on your phone. Alerts go to a topic: a long, secret name that the phone subscribes to.</p>
      <Fold title="Advanced" note="Your own server or topic">
        <Field label="Server" mono placeholder="https://ntfy.sh" bind:value={server} />
        <Field label="Topic" mono secret hint="Leave it blank for one that nobody can guess." bind:value={secret} />
      </Fold>
    {:else if kind === "telegram"}
      <ol>
        <li>In Telegram, send <code>/newbot</code> to @BotFather.</li>
        <li>Open your new bot, and send it any message.</li>
        <li>Paste the token that BotFather gave you.</li>
      </ol>
      <Field label="The bot’s token" mono secret hint="It stays on this computer, and is never shown again." bind:value={secret} />
      <Fold title="Advanced" note="Your own Bot API server">
        <Field label="Server" mono placeholder="https://api.telegram.org" bind:value={server} />
      </Fold>
      {#if task.running}<Waiting text="Looking for your message…" />{/if}
    {:else}
      <p>{whereFrom[kind]}</p>
      <Field label="The webhook’s URL" mono secret hint="Only its host is ever shown again." bind:value={secret} />
    {/if}
    <Problem failure={task.failure} />
  </Modal>
{/if}

<style>
  .services {
    display: grid;
    grid-template-columns: repeat(3, 1fr);
    gap: 8px;
  }
  .wide {
    grid-column: 1 / -1;
  }
  ol {
    display: grid;
    gap: 4px;
    margin: 0;
    padding-left: 22px;
    list-style: decimal;
  }
</style>
