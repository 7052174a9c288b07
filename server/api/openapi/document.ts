// The OpenAPI document, derived from the routes and their schemas.
import { readFileSync } from "node:fs";
import { z } from "zod";
import { rightsOf, ROLE_NAMES } from "../../access/rights.js";
import { shippedPath } from "../../paths.js";
import type { Endpoint } from "../http/endpoint.js";
import { ARCHIVE, type Route } from "../http/route.js";

type JsonSchema = z.core.JSONSchema.BaseSchema;
type Describe = (schema: z.ZodType) => JsonSchema;
type Operation = Omit<Route, "handle"> & Partial<Pick<Endpoint, "answer" | "failure">>;

const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string().describe("Stable: a client may branch on it."),
    detail: z.string(),
  })
  .meta({ id: "Problem" });

export function openApiDocument(endpoints: readonly Endpoint[], routes: readonly Route[]): object {
  const { version, description, license } = JSON.parse(
    readFileSync(shippedPath("package.json"), "utf8"),
  ) as Record<string, string>;
  const schemas = {};
  const describe = describer(schemas);
  const paths: Record<string, object> = {};
  for (const operation of [...endpoints, ...routes]) {
    const { path, method } = operation;
    paths[path] = { ...paths[path], [method]: operationOf(operation, describe) };
  }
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

function operationOf(operation: Operation, describe: Describe): object {
  const { method, path, summary, rights, body, failure } = operation;
  const roles = ROLE_NAMES.filter((role) => rights.some((right) => rightsOf(role).includes(right)));
  return {
    operationId: [method, ...(path.replace("/v1", "").match(/\w+/g) ?? ["root"])].join("_"),
    summary,
    description: roles.length > 0 ? `Roles: ${roles.join(", ")}.` : "It needs no token.",
    security: roles.length > 0 ? [{ token: [] }] : [],
    parameters: parametersOf(operation, describe),
    requestBody: body && requestBodyOf(body, describe),
    responses: {
      ...successOf(operation, describe),
      default: {
        description: "An error.",
        content: failure
          ? { "application/json": { schema: describe(failure) } }
          : { "application/problem+json": { schema: describe(problemSchema) } },
      },
    },
  };
}

function parametersOf({ path, query }: Operation, describe: Describe): object[] {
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

function requestBodyOf(body: z.ZodType, describe: Describe): object {
  if (body === ARCHIVE) return { required: true, content: { "application/gzip": {} } };
  return {
    required: !body.safeParse({}).success,
    content: { "application/json": { schema: describe(body) } },
  };
}

/** An administrative route has no schema for its answer, which may also be empty or not JSON. */
function successOf({ answer }: Operation, describe: Describe): object {
  return answer
    ? { 200: { description: "The answer.", content: { "application/json": { schema: describe(answer) } } } }
    : { "2XX": { description: "Done.", content: { "*/*": {} } } };
}
