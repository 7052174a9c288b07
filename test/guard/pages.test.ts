import { listAllTools } from "../../clients/typescript/src/guard/pages.js";

const page = (names, nextCursor) => ({ result: { tools: [...names].map((name) => ({ name })), nextCursor } });
const REFUSED = { error: { code: -32602, message: "Invalid cursor" } };

/** Lists a server that gives these replies in turn, and then the last one for ever. */
async function listed(...replies) {
  const cursors = [];
  const { tools, error } = await listAllTools(
    async ({ cursor }) => replies[cursors.push(cursor) - 1] ?? replies.at(-1),
  );
  return [tools?.map(({ name }) => name).join("") ?? error.message, ...cursors.slice(1)];
}

test.each([
  ["no cursor", [page("ab")], ["ab"]],
  ["a null cursor", [page("ab", null)], ["ab"]],
  ["an empty cursor that repeats the page", [page("ab", "")], ["ab", ""]],
  ["an empty cursor that is refused", [page("ab", ""), REFUSED], ["ab", ""]],
  ["an empty cursor that leads on", [page("a", ""), page("b")], ["ab", ""]],
  ["an empty cursor that leads back", [page("a", "2"), page("b", ""), page("a", "2")], ["ab", "2", ""]],
  ["a cursor that is ignored", [page("ab", "x")], ["ab", "x"]],
  ["one cursor for every page", [page("a", "x"), page("b", "x"), page("c")], ["abc", "x", "x"]],
  ["an empty page on the way", [page("a", "2"), page("", "3"), page("b")], ["ab", "2", "3"]],
  ["a page that fails", [page("a", "2"), REFUSED], ["Invalid cursor", "2"]],
])("a list with %s", async (_, replies, expected) => {
  expect(await listed(...replies)).toEqual(expected);
});

test("a tool that a repeated page defines in another way is listed in both", async () => {
  const changed = { result: { tools: [{ name: "a", description: "new" }], nextCursor: "" } };
  expect(await listed(page("a", ""), changed)).toEqual(["aa", ""]);
});

test("a list with no end fails", async () => {
  let count = 0;
  const { error } = await listAllTools(async () => page("a", String(count++)));
  expect(error.message).toBe("the list does not end within 1000 pages");
});
