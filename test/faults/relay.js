// A TCP relay on loopback, in the place of the address that leads to the current primary.
import { once } from "node:events";
import { connect, createServer } from "node:net";

// PostgreSQL's ReadyForQuery message, outside any transaction.
const IDLE = Buffer.from("Z\0\0\0\x05I");

export async function startRelay(port) {
  const links = new Set();
  let trap;

  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    const link = { near, stranded: false, sprung: undefined };
    links.add(link);
    near.on("data", (bytes) => {
      if (link.stranded) return;
      if (trap && bytes.includes(trap.text)) [link.sprung, trap] = [trap.resolve, undefined];
      far.write(bytes);
    });
    far.on("data", (bytes) => {
      if (link.stranded) return;
      if (!link.sprung || !bytes.includes(IDLE)) return void near.write(bytes);
      near.destroy();
      link.sprung();
    });
    near.on("error", () => {}).on("close", () => (links.delete(link), far.destroy()));
    far.on("error", () => {}).on("close", () => link.stranded || near.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `postgres://postgres@127.0.0.1:${server.address().port}/postgres`,
    /** Lets the next transaction that sends `text` commit, and cuts its connection in place of the answer. */
    cutAfterCommitOf: (text) => new Promise((resolve) => (trap = { text, resolve })),
    /** Open connections fall silent for good, as when a host loses power. New ones go to `newPort`. */
    moveTo(newPort) {
      for (const link of links) link.stranded = true;
      port = newPort;
    },
    close() {
      server.close();
      for (const { near } of links) near.destroy();
    },
  };
}
