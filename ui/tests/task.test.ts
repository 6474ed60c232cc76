import { expect, test } from "vitest";
import { backend } from "../src/lib/backend";
import { Task } from "../src/lib/task.svelte";
import { call, calls } from "./support/shell.svelte";

const progress = (step: number | null) => ({ progress: { step, stage: "signing", message: "" } });

function started() {
  const task = new Task();
  return { task, result: task.run(backend.startPractice), shell: call("start_practice") };
}

test("a second click starts nothing while the first runs", async () => {
  const { task, result, shell } = started();
  expect(await task.run(backend.startPractice)).toBeUndefined();
  expect([task.running, calls("start_practice").length]).toEqual([true, 1]);
  await shell.answer();
  expect([await result, task.running, task.succeeded]).toEqual([null, false, true]);
});

test("a failure is kept until the next run", async () => {
  const { task, result, shell } = started();
  await shell.fail("rpc");
  expect([await result, task.succeeded, task.failure?.code]).toEqual([undefined, false, "rpc"]);
  void task.run(backend.startPractice);
  expect(task.failure).toBeUndefined();
});

test("Tauri's bare text becomes a failure too", async () => {
  const task = new Task();
  await task.run(() => Promise.reject("not allowed"));
  expect(task.failure).toEqual({ code: "window", message: "not allowed" });
});

test("the step that was reached outlasts progress that names none", async () => {
  const { task, shell } = started();
  await shell.send(progress(0));
  await shell.send(progress(null));
  expect([task.reached?.step, task.progress?.step]).toEqual([0, null]);
});

test("an answer and a cancel go to the session that asked, and close its question", async () => {
  const { task, shell } = started();
  const session = (shell.args.channel as { id: number }).id;
  await shell.send({ question: { kind: "pin" } });
  expect(task.question).toEqual({ kind: "pin" });
  task.answer({ text: "159" });
  expect([task.question, call("answer").args]).toEqual([undefined, { session, reply: { text: "159" } }]);
  await shell.send({ question: { kind: "pin" } });
  task.cancel();
  expect([task.question, call("cancel").args]).toEqual([undefined, { session }]);
});

test("a run that has ended leaves no question, and can't speak in the next", async () => {
  const { task, shell } = started();
  await shell.send({ question: { kind: "pin" } });
  await shell.fail("timeout");
  void task.run(backend.startPractice);
  await shell.send(progress(3));
  expect([task.question, task.progress]).toEqual([undefined, undefined]);
});
