// The file of `proxy --config`.
import { join } from "node:path";
import { readConfig } from "../../clients/proxy/config/schema.js";
import { tempFolder } from "../support/files.js";

const read = (content) => readConfig(join(tempFolder({ "proxy.yaml": content }), "proxy.yaml"));
const FILE = "# Ours\nservers:\n  wiki:\n    command: [wiki, --port, 80, '${PATH}', '$${HOME}']\n";

test.each([
  ["as it is", FILE],
  ["with a byte-order mark and CRLF", `\uFEFF${FILE.replaceAll("\n", "\r\n")}`],
  ["with lone CRs", FILE.replaceAll("\n", "\r")],
  ["in UTF-16", Buffer.from(`\uFEFF${FILE}`, "utf16le")],
])("a file is read %s, and its variables are filled in", async (_, content) => {
  expect((await read(content)).servers).toEqual({
    wiki: { command: ["wiki", "--port", "80", process.env.PATH, "${HOME}"] },
  });
});

test.each([
  ["{}", "list at least one server"],
  ["{ a/b: { url: 'https://a.example' } }", "a name is part of a URL"],
  ["{ a: {} }", "/servers/a: give either url or command"],
  ["{ a: { command: npx server } }", "/servers/a/command: expected a list"],
  ["{ a: { url: '${NOT_SET_ANYWHERE}' } }", "/servers/a/url: the variable NOT_SET_ANYWHERE is not set"],
  ["{ a: { url: 'https://a.example', credentials: {} } }", '"credentials"'],
  ["{ a: { url: 'https://a.example', credential: } }", "/servers/a/credential"],
  ["{ a: { url: 'https://a.example', credential: {} } }", "give either exchange or command"],
  [
    "{ a: { url: 'https://a.example', credential: { command: [v], variable: V } } }",
    "a variable needs command",
  ],
  ["{ a: { command: [a], credential: { command: [v] } } }", "credential.variable"],
  [
    "{ a: { url: 'https://a.example', credential: { exchange: { token_url: 'http://a.example', client_id: c } } } }",
    "expected https",
  ],
  ["{ a: { command: [a] }, a: { command: [b] } }", "unique"],
])("servers: %s is refused", async (servers, cause) => {
  await expect(read(`servers: ${servers}`)).rejects.toThrow(cause);
});
