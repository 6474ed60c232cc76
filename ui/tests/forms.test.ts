import { expect, test } from "vitest";
import { assetNames, knownAsset } from "../src/lib/assets";
import type { AssetView, Draft, NetworkView, PolicyForm } from "../src/lib/backend";
import { feedbackFrom } from "../src/lib/feedback";
import { withNetwork } from "../src/lib/networks";
import { blankAsset, blankSetup, openingPlace, placeName } from "../src/screens/wizard/draft";
import { RoleForms, roleOf } from "../src/screens/wizard/limits/roles.svelte";
import { call, calls, some } from "./support/shell.svelte";

test("a field gets its own errors and echo, and a blank one is wrong only after Continue", () => {
  const error = (field: string, message: string) => ({ field, code: "", message });
  const check = { errors: [error("cap", "One."), error("expiry", "Other."), error("cap", "Two.")], echoes: [{ field: "daily", text: "5 USDC" }] };
  expect(feedbackFrom(check, false)("cap", "x")).toEqual({ error: "One.\nTwo." });
  expect(feedbackFrom(check, false)("daily", "5")).toEqual({ echo: "5 USDC" });
  expect(feedbackFrom(check, false)("cap", " ")).toEqual({});
  expect(feedbackFrom(check, true)("expiry")).toEqual({ error: "Other." });
});

test("a draft reopens where it was, but never past its review", () => {
  const reopened = (step: string) => openingPlace(some<Draft>({ step }));
  expect(reopened(placeName("limits", null))).toEqual({ step: "limits", signing: null });
  expect(reopened(placeName("sign", "readable"))).toEqual({ step: "review", signing: "readable" });
  for (const place of [reopened("later/other"), openingPlace(null)]) expect(place).toEqual({ step: "wallet", signing: null });
});

test("forms call the network's own coin native", () => {
  const network = some<NetworkView>({ assets: ["POL", "USDC"].map((symbol) => some<AssetView>({ symbol })) });
  expect(assetNames(network)).toEqual(["native", "USDC"]);
  expect(["native", "USDC", "DAI"].map((name) => knownAsset(network, name)?.symbol)).toEqual(["POL", "USDC", undefined]);
});

test("a changed network keeps its place, and a new one comes last", () => {
  const network = (name: string, label = "") => some<NetworkView>({ name, label });
  expect(withNetwork([network("a"), network("b")], network("a", "A"))).toEqual([network("a", "A"), network("b")]);
  expect(withNetwork([network("a")], network("b"))).toEqual([network("a"), network("b")]);
});

test("looking at another role loses nothing, and a blank form isn't worth keeping", async () => {
  const forms = new RoleForms();
  const asset = { ...blankAsset("USDC"), total: { text: "500", unlimited: false } };
  forms.keep("trader", blankSetup("base").limits.form);
  forms.keep("payer", some<PolicyForm>({ actions: ["transfer"], assets: [asset] }));
  const trader = forms.open("trader", "base");
  await call("role_form").answer({ actions: ["swap"], assets: [] });
  forms.keep("trader", await trader);
  expect((await forms.open("payer", "base")).assets[0]?.total.text).toBe("500");
  expect(calls("role_form").map(({ args }) => args)).toEqual([{ network: "base", role: "trader" }]);
});

test("a form has the role that its actions match, if the network offers it", () => {
  const of = (actions: PolicyForm["actions"], roles: NetworkView["roles"]) => roleOf(some({ actions }), some({ roles }));
  expect(of(["transfer"], ["payer", "trader"])).toBe("payer");
  expect(of(["swap"], ["payer", "trader"])).toBe("trader");
  expect(of(["transfer", "swap"], ["payer", "trader"])).toBe("custom");
  expect(of(["swap"], ["payer"])).toBe("custom");
});
