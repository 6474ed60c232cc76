import { expect, test } from "vitest";
import type { Draft, PolicyForm, Setup } from "../src/lib/backend";
import { feedbackFrom } from "../src/lib/feedback";
import { openingSetup } from "../src/screens/wizard/draft";
import { blankBudget, budgetFeedback, countsDollars, nameKey, payeesOf } from "../src/screens/wizard/limits/budgets";
import { some } from "./support/shell.svelte";

const [ALICE, BOB] = ["0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed", "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359"];
const formWith = (fields: Partial<PolicyForm>): PolicyForm => ({ ...openingSetup(null, "base").limits.form, ...fields });

test("the payees to choose from are the listed addresses and the chosen one, and never part of a key", () => {
  const form = formWith({ recipients: `Alice, ${ALICE.toLowerCase()}\n0x${"7d".repeat(32)}`, names: { [ALICE]: "Alice" } });
  expect(payeesOf(form, null)).toEqual([ALICE.toLowerCase()]);
  expect(payeesOf(form, ALICE)).toEqual([ALICE]);
  expect(payeesOf({ ...form, anyone: true }, BOB)).toEqual([BOB]);
  expect(nameKey(form, ALICE.toLowerCase())).toBe(ALICE);
});

test("a payee's dollars count only if the agent may pay", () => {
  const budgets = [{ ...blankBudget(formWith({})), payee: ALICE }];
  expect(countsDollars(formWith({ budgets, actions: ["transfer"] }))).toBe(true);
  expect(countsDollars(formWith({ budgets, actions: ["swap"] }))).toBe(false);
});

test("a row shows its own errors, whichever part they are about", () => {
  const errors = ["budgets.1", "budgets.1.asset", "budgets.10"].map((field) => ({ field, code: "", message: field }));
  expect(budgetFeedback(feedbackFrom({ errors, echoes: [] }, true), 1, "5").error).toBe("budgets.1.asset\nbudgets.1");
});

test("a draft reopens with its budgets, or with none", () => {
  const reopened = (form: Partial<PolicyForm>) =>
    openingSetup(some<Draft>({ setup: some<Setup>({ limits: { form: some<PolicyForm>(form) } }) }), "base").limits.form;
  const budgets = [blankBudget(formWith({}))];
  expect(reopened({ expiry: "2d" })).toMatchObject({ expiry: "2d", budgets: [], oneDollar: [], names: {} });
  expect(reopened({ budgets }).budgets).toEqual(budgets);
});
