import { describeRecipients } from "../../server/targets/email.js";
import { callOf, oneTool, read } from "../manifest/fixtures.js";

test.each([
  ["a@acme.example", "a@acme.example"],
  [" Support Desk <Desk@ACME.example> ", "desk@acme.example"],
  ["<a@acme.example>", "a@acme.example"],
  ["o'neil+r&d.x_y-z@mail.xn--bcher-kva.example", "o'neil+r&d.x_y-z@mail.xn--bcher-kva.example"],
  ['"Doe, Zoë (Sales)" <z@acme.example>,b@acme.example', "z@acme.example b@acme.example"],
  ["J. R. Müller (IT) <j@acme.example>, 李雷 <l@acme.example>", "j@acme.example l@acme.example"],
  ["a@acme.example (Front desk)", "a@acme.example"],
  ['"a@acme.example" <a@acme.example>', "a@acme.example"],
  ["x@out.example, a@acme.example", "x@out.example a@acme.example"],
])("%s is read", (text, addresses) => {
  expect(describeRecipients(text).map(({ address }) => address)).toEqual(addresses.split(" "));
});

test.each([
  ["a@acme.example\r\nBcc: x@out.example", "line break"],
  ["A\u2028B <a@acme.example>", "line break"],
  ["x%out.example@acme.example", "before its @"],
  ["out.example!x@acme.example", "before its @"],
  ["x_out.example#EXT#@acme.example", "before its @"],
  ['"x@out.example"@acme.example', "before its @"],
  ["|sh@acme.example", "before its @"],
  ["/tmp/x@acme.example", "before its @"],
  ["-oQx@acme.example", "before its @"],
  ["x\u0140out.example@acme.example", "before its @"],
  ["=?utf-8?q?x=40out.example=3e?=@acme.example", "encoded word"],
  ["<@out.example:a@acme.example>", "route"],
  ["team: x@out.example;", "group"],
  ["a@acme.example; x@out.example", "with commas"],
  ["a@acme.example x@out.example", "must be an email address"],
  ["x@out.example@acme.example", "must be an email address"],
  ["x@out.example <a@acme.example>", "must be an email address"],
  ["a@acme.example <x@out.example>", "must be an email address"],
  ["root, a@acme.example", "must be an email address"],
  ['"x@out.example," <a@acme.example>', "read as an address"],
  ['"<root>" <a@acme.example>', "read as an address"],
  ["x\uff20out.example <a@acme.example>", "read as an address"],
  ["a@acme.example (x@out.example)", "read as an address"],
  ['"a\\" <x@out.example>" <a@acme.example>', "backslash"],
  ['"a"@acme.example', "within an address"],
  ["a@acme(x).example", "within an address"],
  ["a@acme .example", "within an address"],
  ["a@acme (x).example", "within an address"],
  ["a@[192.0.2.1]", "domain"],
  ["a@192.0.2.1", "domain"],
  ["a@\u212acme.example", "domain"],
  [`a@acme.example ${"(".repeat(5000)}`, "within parentheses"],
  [`${"a".repeat(250)}@acme.example`, "more than 254"],
  [`a${" (a)".repeat(50)} <a@acme.example>`, "too many parentheses"],
  ['A (") <a@acme.example>, x@out.example, B (") <b@acme.example>', "must be an email address"],
  ["", "must be an email address"],
  [",", "must be an email address"],
])("%.60j is refused", (text, cause) => {
  expect(() => describeRecipients(text)).toThrow(cause);
});

const mailTool = (more) =>
  oneTool(
    {
      schema: { properties: { to: {}, cc: {} } },
      targets: [
        { type: "email", from: "/to" },
        { type: "email", from: "/cc", optional: true },
      ],
    },
    more,
  );

test("each mailbox is a target, the text is unchanged, and only an optional argument may be empty", async () => {
  const { manifest } = await read(mailTool());
  const args = { to: ["A <A@acme.example>, b@out.example"], cc: "" };
  expect(manifest.admit(callOf(args))).toMatchObject({
    arguments: args,
    targets: [
      { type: "email", from: "/to", address: "a@acme.example", domain: "acme.example" },
      { type: "email", from: "/to", address: "b@out.example", domain: "out.example" },
    ],
  });
  expect(manifest.admit(callOf({ to: "" })).reason.code).toBe("invalid_target");
  expect(manifest.admit(callOf({ to: "a".repeat(20_000) })).reason.message).toMatch("more than 8192");
});

test.each(["acme.example", "@acme.example", "*@*.acme.example", "a*@acme.example", "A <a@acme.example>"])(
  "%s is no entry of recipients",
  async (entry) => {
    const grants = [{ id: "g", roles: ["r"], capabilities: ["c"], recipients: [entry] }];
    await expect(read(mailTool({ grants }))).rejects.toThrow("expected name@example.com");
  },
);
