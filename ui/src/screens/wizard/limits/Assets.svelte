<script lang="ts">
  import GroupError from "../../../components/GroupError.svelte";
  import Icon from "../../../components/Icon.svelte";
  import { assetNames, knownAsset } from "../../../lib/assets";
  import type { NetworkView, PolicyForm } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";
  import { blankAsset } from "../draft";
  import AssetLimits from "./AssetLimits.svelte";
  import { countsDollars } from "./budgets";

  interface Props {
    form: PolicyForm;
    network: NetworkView;
    feedback: Feedback;
  }

  let { form = $bindable(), network, feedback }: Props = $props();

  const unlisted = $derived(assetNames(network).filter((name) => !form.assets.some(({ asset }) => asset === name)));
  const needsFeeds = $derived(
    countsDollars(form) || (!form.noPriceFloor && form.actions.some((action) => action === "swap" || action === "liquidity")),
  );
</script>

<div class="card assets">
  {#each form.assets as limits, index (limits)}
    <AssetLimits
      bind:limits={() => limits, (changed) => (form.assets[index] = changed)}
      symbol={knownAsset(network, limits.asset)?.symbol}
      {needsFeeds}
      feedback={(field, typed) => feedback(`assets.${String(index)}.${field}`, typed)}
      onremove={() => form.assets.splice(index, 1)}
    />
  {/each}
  <div class="stack tight add">
    <div class="row">
      <span class="muted small">
        {form.assets.length > 0 ? "No other asset can leave." : "No asset can leave yet."}
      </span>
      <span class="grow"></span>
      {#each [...unlisted, ""] as name (name)}
        <button type="button" class="quiet" onclick={() => form.assets.push(blankAsset(name))}>
          <Icon name="plus" size={14} /><span class="unseen">Add</span>
          {knownAsset(network, name)?.symbol ?? "Another token"}
        </button>
      {/each}
    </div>
    <GroupError error={feedback("assets").error} />
  </div>
</div>

<style>
  .assets {
    padding: 0;
  }
  .add {
    padding: 8px 12px 8px 20px;
  }
  .row {
    flex-wrap: wrap;
    gap: 0 4px;
  }
  button {
    gap: 3px;
  }
</style>
