// safeFetch over https. Every name here resolves to this file's own server.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:https";
import { promisify } from "node:util";
import { repository } from "../support/files.js";
import { makeCertificate } from "./certificates.js";

const { cert, key, certFile } = makeCertificate();
const server = createServer({ cert, key }, ({ url, headers }, response) => {
  if (url === "/down") response.writeHead(302, { location: `http://${headers.host}/` });
  response.end("hello");
});
await once(server.listen(0, "127.0.0.1"), "listening");
afterAll(() => server.close());

const FETCH = `
  import { safeFetch } from "octroi/client";
  const options = { resolve: async () => ["127.0.0.1"], allowAddress: (address) => address === "127.0.0.1" };
  const outcome = safeFetch(process.argv[1], options).then((response) => response.text());
  process.stdout.write(await outcome.catch((error) => error.code ?? error.name));`;

// Node reads its extra authorities only as it starts.
test.each([
  ["a trusted certificate", "localhost", "/", certFile, "hello"],
  ["an untrusted one", "localhost", "/", undefined, "DEPTH_ZERO_SELF_SIGNED_CERT"],
  ["one for the address but not the name", "other.localhost", "/", certFile, "ERR_TLS_CERT_ALTNAME_INVALID"],
  ["a redirect down to http", "localhost", "/down", certFile, "BlockedDestinationError"],
])("%s", async (_, host, path, NODE_EXTRA_CA_CERTS, expected) => {
  const args = ["--input-type=module", "-e", FETCH, `https://${host}:${server.address().port}${path}`];
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    cwd: repository,
    env: { NODE_EXTRA_CA_CERTS },
  });
  expect(stdout).toBe(expected);
});
