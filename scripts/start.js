// `npm start`: the development service, from a bare clone. Arguments go to `octroi serve --dev`.
import { prepareProject } from "./toolchain/project.js";
import { main } from "./toolchain/run.js";

await main(async () => {
  await prepareProject();
  // The service runs in this process, so it gets every signal and sets the exit code.
  process.argv.splice(2, 0, "serve", "--dev");
  await import("../dist/server/cli/main.js");
});
