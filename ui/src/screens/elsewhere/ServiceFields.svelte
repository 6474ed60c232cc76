<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Field from "../../components/Field.svelte";
  import Fold from "../../components/Fold.svelte";
  import type { ServiceChoice } from "../../lib/backend";

  let { service = $bindable() }: { service: ServiceChoice } = $props();
</script>

<div class="columns" role="radiogroup" aria-label="Signing in to the service">
  <Choice
    group="signIn"
    title="Sign in with my wallet"
    text="Your device shows the message."
    checked={service.signIn === "wallet"}
    onchoose={() => (service.signIn = "wallet")}
  />
  <Choice
    group="signIn"
    title="With a management key"
    text="Asked for each time, and never stored."
    checked={service.signIn === "key"}
    onchoose={() => (service.signIn = "key")}
  />
</div>
<Fold title="Another address for the service">
  <Field label="Its API’s URL" mono placeholder="The vendor’s" hint="It gets your sign-in." bind:value={service.apiUrl} />
</Fold>
