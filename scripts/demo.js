// `npm run demo`: two guarded MCP servers over real files. It needs no `opa` and no database.
// `npm run demo -- --database URL` records in an empty PostgreSQL database of your own.
import { parseArgs } from "node:util";
import { prepareProject } from "./toolchain/project.js";
import { main } from "./toolchain/run.js";

await main(async () => {
  const { values } = parseArgs({ options: { database: { type: "string" } } });
  await prepareProject();
  const { showDemo } = await import("./demo/show.js");
  await showDemo(values.database);
});
