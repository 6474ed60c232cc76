import type { AssetForm, Draft, PolicyForm, Setup, Signing } from "../../lib/backend";

export const steps = {
  wallet: "Wallet",
  network: "Network",
  agent: "Agent",
  limits: "Limits",
  funding: "Funding",
  review: "Review",
  sign: "Sign",
  handoff: "Handoff",
};
export type Step = keyof typeof steps;
export const stepOrder = Object.keys(steps) as Step[];

/** What a draft calls its place. The way of signing is part of it, as only the same order resumes. */
export function placeName(step: Step, signing: Signing | null): string {
  return signing ? `${step}/${signing}` : step;
}

/** Where a draft reopens. Signing always starts from a fresh review. */
export function openingPlace(draft: Draft | null): { step: Step; signing: Signing | null } {
  const [name, signing] = draft?.step.split("/") ?? [];
  return {
    step: name === "sign" ? "review" : (stepOrder.find((step) => step === name) ?? "wallet"),
    signing: signing === "direct" || signing === "readable" ? signing : null,
  };
}

/** A form that has no budgets is saved without their fields, as release 0.1.0 saved it. */
export function openingSetup(draft: Draft | null, network: string): Setup {
  const blank = blankSetup(network);
  return draft ? { ...draft.setup, limits: { form: { ...blank.limits.form, ...draft.setup.limits.form } } } : blank;
}

export function blankSetup(network: string): Setup {
  const form: PolicyForm = {
    actions: [],
    assets: [],
    anyone: false,
    recipients: "",
    venues: [],
    maxSlippage: "",
    noPriceFloor: false,
    gasBudget: "",
    limitHours: false,
    activeFrom: "",
    activeUntil: "",
    expiry: "",
    budgets: [],
    oneDollar: [],
    names: {},
  };
  return {
    name: "",
    network,
    owner: "",
    agentAddress: "",
    keepKey: false,
    onServer: false,
    limits: { form },
    route: "bundler",
    relayed: true,
    funding: { assets: [], agentGas: "", deposit: "" },
    handoff: null,
  };
}

/** Who sends the agent's actions. */
export type Sender = "app" | "agent" | "bundler";

export const senderOf = ({ route, relayed }: Setup): Sender => (route === "direct" ? "agent" : relayed ? "app" : "bundler");

export function chooseSender(setup: Setup, sender: Sender) {
  setup.route = sender === "agent" ? "direct" : "bundler";
  setup.relayed = sender === "app";
  // Only a key that sends needs gas. Null brings back the suggestion.
  setup.funding.agentGas = sender === "agent" ? null : "";
}

/** An agent on a server reaches this app only through a tunnel, so by default it doesn't rest on one. */
export function chooseServer(setup: Setup, onServer: boolean) {
  setup.onServer = onServer;
  if (senderOf(setup) !== "bundler") chooseSender(setup, onServer ? "agent" : "app");
}

/** An asset of which nothing may be spent, until its caps are typed. */
export function blankAsset(asset: string): AssetForm {
  return {
    asset,
    perTx: { text: "", unlimited: false },
    daily: { text: "", unlimited: false },
    total: { text: "", unlimited: true },
    txCount: { text: "", unlimited: true },
    askFirst: false,
    askFrom: "",
    feed: "",
    feedMaxAge: "",
  };
}
