import { program } from "../../server/cli/program.js";
import { freePort } from "../support/ports.js";
import { octroi } from "../support/service.js";

function* commandsOf(command, name) {
  yield [name, command];
  for (const child of command.commands) yield* commandsOf(child, `${name} ${child.name()}`);
}

test.each([...commandsOf(program, "octroi")])("%s has help with an example of itself", (name, command) => {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help.split(/^Examples?:$/m)[1]).toContain(name);
});

test("a command that can't reach the service says so in one line, with the fix", async () => {
  const OCTROI_URL = `http://127.0.0.1:${await freePort()}`;
  const failures = [
    await octroi(["bundle", "list"], { env: { OCTROI_URL } }),
    await octroi(["bundle", "list"], { env: { OCTROI_URL, OCTROI_TOKEN: "t" } }),
  ];
  expect(failures).toEqual([
    { code: 1, stdout: "", stderr: expect.stringMatching(/^octroi: set OCTROI_TOKEN.*\n$/) },
    {
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/^octroi: cannot reach .*ECONNREFUSED.*OCTROI_URL\n$/),
    },
  ]);
});
