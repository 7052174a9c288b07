import { readShippedPack } from "../../server/bundle/shipped.js";
import { partsOf } from "../../server/bundle/verify.js";

const shipped = await readShippedPack();

/** The files of a bundle of the shipped pack with these settings. It takes no `opa`. */
export function packFiles(settings) {
  const data = { ...JSON.parse(shipped.get("data.json")), octroi: settings };
  return new Map([...shipped, ["data.json", Buffer.from(JSON.stringify(data))]]);
}

const text = { type: "string" };
const tool = (capability, kind, properties, targets = []) => ({
  capability,
  kind,
  schema: { type: "object", properties, required: Object.keys(properties).slice(0, 1) },
  targets,
});

/** One tool for each type of target, and one with plain arguments. */
export function servers() {
  return {
    box: {
      owner: "platform",
      tools: {
        read: tool("files.read", "read", { path: text }, [{ type: "file", from: "/path" }]),
        write: tool("files.write", "write", { paths: { type: "array", items: text } }, [
          { type: "file", from: "/paths", recursive: false },
        ]),
        run: tool("shell.run", "write", { command: text }, [{ type: "command", from: "/command" }]),
      },
    },
    office: {
      owner: "it",
      tools: {
        fetch: tool("web.fetch", "read", { url: text }, [{ type: "url", from: "/url" }]),
        send: tool("mail.send", "write", { to: text }, [{ type: "email", from: "/to" }]),
        query: tool("db.query", "write", { sql: text }, [{ type: "sql", from: "/sql" }]),
        refund: {
          ...tool("pay.refund", "destructive", { amount: { type: "number" }, branch: text }),
          result: { fields: { card: "confidential" } },
        },
      },
    },
  };
}

/** As `diffBundles` takes it. */
export const bundleOf = (settings) => partsOf(packFiles(settings));
