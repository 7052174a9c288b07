// Calls with the answers that they must get. All are model-labelled.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { fileCases } from "./files.js";
import { ruleCases } from "./rules.js";
import { sqlCases } from "./sql.js";
import { urlCases } from "./urls.js";

const read = (name) => parse(readFileSync(new URL(name, import.meta.url), "utf8"));
const [base, more] = [read("data.yaml"), read("more.yaml")];

export const settings = {
  servers: { ...base.servers, ...more.servers },
  grants: [...base.grants, ...more.grants],
  denies: [...base.denies, ...more.denies],
  classification: [...base.classification, ...more.classification],
};

export const cases = [...read("everyday.json"), ...fileCases, ...urlCases, ...sqlCases, ...ruleCases];
