// An SSH server on loopback that only forwards ports, for OpenSSH's client to tunnel through.
import { createServer } from "node:net";
import { pipeline } from "node:stream";

import ssh2 from "ssh2";

import { newHome } from "./home.mjs";
import { listen, start } from "./process.mjs";

/** Runs an `ssh … USER@SERVER` command against that server, and resolves once its port is forwarded. */
export async function openTunnel(command) {
  let forwarding = false;
  const { private: hostKey } = ssh2.utils.generateKeyPairSync("ecdsa", { bits: 256 });
  const server = new ssh2.Server({ hostKeys: [hostKey] }, (client) => {
    client.on("error", () => {}).on("authentication", (attempt) => attempt.accept());
    client.on("request", (accept, _reject, _name, { bindAddr, bindPort }) => {
      const entrance = createServer((socket) =>
        client.forwardOut(bindAddr, bindPort, socket.remoteAddress, socket.remotePort, (error, channel) =>
          error ? socket.destroy() : pipeline(socket, channel, socket, () => {}),
        ),
      );
      client.on("close", () => entrance.close());
      entrance.listen(bindPort, "127.0.0.1", () => {
        accept();
        forwarding = true;
      });
    });
  });
  const [port, home] = [await listen(server), await newHome()];
  const config = home.write("config", `Port ${port}\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nPubkeyAuthentication no\n`);
  const [program, ...args] = command.replace("USER@SERVER", "agent@127.0.0.1").split(" ");
  const ssh = start(program, ["-F", config, ...args], { env: home.env });
  await ssh.until("the tunnel", () => forwarding);
  return ssh;
}
