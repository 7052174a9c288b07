// The OpenAPI document, derived from the routes and their schemas.
import { readFileSync } from "node:fs";
import { z } from "zod";
import { rightsOf, ROLE_NAMES } from "../../access/rights.js";
import { shippedPath } from "../../paths.js";
import type { BodyFormat } from "../http/body.js";
import type { Route } from "../http/route.js";
import { PROBLEM } from "../http/send.js";
import { ANSWERS, NAMED_ANSWERS } from "./gen/answers.js";

type JsonSchema = z.core.JSONSchema.BaseSchema;
type Describe = (schema: z.ZodType) => JsonSchema;

export function openApiDocument(routes: readonly Route[]): object {
  const { version, description, license } = JSON.parse(
    readFileSync(shippedPath("package.json"), "utf8"),
  ) as Record<string, string>;
  const schemas = { ...NAMED_ANSWERS };
  const describe = describer(schemas);
  const paths: Record<string, object> = {};
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method]: operationOf(route, describe) };
  return {
    openapi: "3.1.0",
    info: { title: "Octroi", version, description, license: { name: license, identifier: license } },
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}

/** A schema with an `id` is added to `named` and replaced by a reference. */
function describer(named: object): Describe {
  return (schema) => {
    // zod names the parts of a schema but never its root.
    const converted = z.toJSONSchema(z.object({ schema }), { io: "input", unrepresentable: "any" });
    const { properties, $defs } = JSON.parse(
      JSON.stringify(converted).replaceAll('"#/$defs/', '"#/components/schemas/'),
    ) as JsonSchema;
    Object.assign(named, $defs);
    return properties!.schema as JsonSchema;
  };
}

function operationOf(route: Route, describe: Describe): object {
  const { method, path, summary, rights, body, errors = PROBLEM } = route;
  const roles = ROLE_NAMES.filter((role) => rights.some((right) => rightsOf(role).includes(right)));
  return {
    operationId: [method, ...(path.replace("/v1", "").match(/\w+/g) ?? ["root"])].join("_"),
    summary,
    description: roles.length > 0 ? `Roles: ${roles.join(", ")}.` : "It needs no token.",
    security: roles.length > 0 ? [{ token: [] }] : [],
    parameters: parametersOf(route, describe),
    requestBody: body && requestBodyOf(body, describe),
    responses: {
      ...successOf(route),
      default: { description: "An error.", content: { [errors.type]: { schema: describe(errors.schema) } } },
    },
  };
}

function parametersOf({ path, query }: Route, describe: Describe): object[] {
  const { properties = {}, required = [] } = query ? describe(query) : {};
  return [
    ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: { type: "string" },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
  ];
}

function requestBodyOf({ schema }: BodyFormat<unknown>, describe: Describe): object {
  if (!schema) return { required: true, content: { "application/gzip": {} } };
  return {
    required: !schema.safeParse({}).success,
    content: { "application/json": { schema: describe(schema) } },
  };
}

function successOf({ method, path, writes }: Route): object {
  if (writes === "redirect") return { 302: { description: "A redirect." } };
  const schema = ANSWERS[`${method} ${path}`];
  if (!writes && !schema) return { 204: { description: "Done." } };
  const content = writes
    ? Object.fromEntries(writes.map((type) => [type, {}]))
    : { "application/json": { schema } };
  return { 200: { description: "The answer.", content } };
}
