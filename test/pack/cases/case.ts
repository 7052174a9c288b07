/** `code` is the decisive reason; `normalized` is what the tool must get. */
export function decides(
  code,
  why,
  { server, name, method, args, roles = ["analyst"], tenant = "acme", normalized },
) {
  return {
    why,
    request: {
      subject: { id: "u-1", roles, ...(tenant && { tenant }) },
      action: { name, ...(method && { method }), ...(args && { arguments: args }) },
      environment: { server },
    },
    allow: code === "granted",
    code,
    ...(normalized && { arguments: normalized }),
  };
}

/** One case for each value, from a table of values by the code that they must get. */
export function spellings(table, callWith) {
  return Object.entries(table).flatMap(([code, values]) =>
    values.map((value) => {
      const call = callWith(value);
      return decides(
        code,
        `${call.roles ?? "analyst"} ${call.name.slice(0, 20)} ${JSON.stringify(value)}`,
        call,
      );
    }),
  );
}
