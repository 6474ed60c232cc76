// What a program and all its children ask of the system, as strace sees it.
import { chmodSync, readdirSync, readFileSync } from "node:fs";

import { run } from "./process.mjs";

const OPTIONS = "--daemonize --follow-forks --seccomp-bpf --quiet=all --string-limit=100000 --trace=execve,connect,sendto,sendmsg,sendmmsg";

/** A script in `home` that runs `program` traced. Signals still go straight to the program. */
export function traced(home, program) {
  const script = home.write("traced", `#!/bin/sh\nexec strace ${OPTIONS} --output="${home.dir}/trace-$$" "${program}" "$@"\n`);
  chmodSync(script, 0o755);
  const calls = () =>
    readdirSync(home.dir)
      .filter((name) => name.startsWith("trace-"))
      .flatMap((name) => readFileSync(home.path(name), "utf8").split("\n"));
  return {
    script,
    /** Each program that was started, with its arguments. */
    started: () => calls().filter((call) => call.includes(" execve(")),
    /** Each "address:port" that was connected or sent to, but for those on which the program or a child listens. */
    async reached() {
      const peers = calls().join("\n").matchAll(/sin6?_port=htons\((\d+)\).*?"([\da-f.:]+)"/g);
      const reached = new Set([...peers].map(([, port, address]) => `${address}:${port}`));
      const pids = new Set(calls().map((call) => parseInt(call)));
      const { stdout } = await run("ss", ["--tcp", "--listening", "--numeric", "--processes", "--no-header"]);
      for (const [, address, pid] of stdout.matchAll(/ (127\.0\.0\.1:\d+) .*pid=(\d+)/g)) {
        if (pids.has(Number(pid))) reached.delete(address);
      }
      return reached;
    },
  };
}
