// Preloaded into the bundlers, which listen on every interface and have no option for it.
const { Server } = require("node:net");

const { listen } = Server.prototype;
Server.prototype.listen = function (where, ...rest) {
  const port = typeof where === "object" ? where.port : where;
  return listen.call(this, { port, host: "127.0.0.1" }, ...rest.filter((argument) => typeof argument === "function"));
};
