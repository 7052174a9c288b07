import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { MOST_ENTRIES } from "../../server/bundle/archive.js";
import { trust } from "../../server/bundle/keys.js";
import { signBundle } from "../../server/bundle/sign.js";
import { makeKey, opaBundle, testKey } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";
import { append, edit, filesOf, retar, tarball, verify } from "./archives.js";

const POLICY = { "authz.rego": "package mcp.authz\n\nallow if input.n < data.limit\n" };
const SOURCE = { ...POLICY, "data.json": '{"limit": 1.0}' };
const base64url = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

let signed;
let unsigned;
beforeAll(() => {
  signed = opaBundle(SOURCE, { revision: "r1" });
  unsigned = opaBundle(SOURCE, { key: null });
});

const signWith = async (changes, key = testKey()) =>
  signBundle(await filesOf(await edit(unsigned, changes)), key.privateKey);

describe("a bundle that opa signed", () => {
  test("yields its revision, key, module, data and sources", async () => {
    const bundle = await verify(signed);
    expect(bundle).toMatchObject({
      revision: "r1",
      keyId: trust(testKey().publicKey).id,
      data: '{"limit":1.0}',
    });
    expect(WebAssembly.validate(bundle.wasm)).toBe(true);
    expect([...bundle.modules.keys()]).toEqual(["authz.rego"]);
  });

  const rsa = makeKey("rsa", { modulusLength: 2048 });
  const keys = {
    RS256: rsa,
    RS512: rsa,
    PS256: rsa,
    PS384: rsa,
    ES256: makeKey(),
    ES384: makeKey("ec", { namedCurve: "P-384" }),
    ES512: makeKey("ec", { namedCurve: "P-521" }),
    EdDSA: makeKey("ed25519", {}),
  };

  test.each(Object.keys(keys))("verifies under %s, among other trusted keys", async (algorithm) => {
    const key = keys[algorithm];
    const bundle = await verify(opaBundle(POLICY, { key, algorithm }), { keys: Object.values(keys) });
    expect(bundle.keyId).toBe(trust(key.publicKey).id);
  });

  test.each(["RS256", "ES256", "ES384", "ES512", "EdDSA"])(
    "opa verifies ours under %s",
    async (algorithm) => {
      const key = keys[algorithm];
      const folder = tempFolder({
        "b.tar.gz": await signWith({ "data.json": '{"z": "<é>", "a": 1E+2}' }, key),
      });
      const check = (publicFile) => () =>
        execFileSync(
          "opa",
          ["build", "-b", "b.tar.gz", "--verification-key", publicFile, "--signing-alg", algorithm],
          {
            cwd: folder,
            stdio: "pipe",
          },
        );
      expect(check(key.publicFile)).not.toThrow();
      expect(check(testKey().publicFile)).toThrow();
    },
  );

  test.each([0, 100_000])(
    "verifies with metadata, odd numbers, markup and %d more bytes",
    async (padding) => {
      const data = `{"n": [1.0, 1E+2, -0, 12345678901234567890], "e": "\\\\u003c", "s": "<&> é \u2028 \\b \\u007f 😀", "__proto__": {"x": 1},
      "😀": 1, "\uff5e": 2, "10": 3, "9": 4, "pad": "${"x".repeat(padding)}"}`;
      const archive = opaBundle({
        ...POLICY,
        ".manifest": '{"revision": "v1", "metadata": {"z": "<&>", "a": {"é": 1.50}}}',
        "data.json": data,
        [`${"long/".repeat(30)}é.rego`]: "package other\n\nx := 1\n",
      });
      const bundle = await verify(archive);
      expect(JSON.parse(bundle.data)).toEqual(JSON.parse(data));
      expect(bundle.data).toContain("[1.0,1E+2,-0,12345678901234567890]");
      expect(bundle.modules.size).toBe(2);
    },
  );

  test("verifies when it was built from an absolute path", async () => {
    const folder = tempFolder(SOURCE);
    const output = join(tempFolder(), "b.tar.gz");
    const signing = ["--signing-key", testKey().privateFile, "--signing-alg", "ES256"];
    execFileSync("opa", ["build", "-t", "wasm", "-e", "mcp/authz", "-b", folder, "-o", output, ...signing]);
    expect((await verify(readFileSync(output))).data).toBe('{"limit":1.0}');
  });

  test("may be packed again, with folders and respaced JSON", async () => {
    const respaced = await edit(signed, { "data.json": '{ "limit" : 1.0 }' });
    expect(await verify(await append(respaced, [{ name: "./", type: "directory" }]))).toEqual(
      await verify(signed),
    );
  });
});

describe("digest and revision", () => {
  test("the digest follows the content, not the signer", async () => {
    const other = makeKey();
    const byOpa = await verify(opaBundle(SOURCE));
    expect((await verify(await signWith({}, other), { keys: [other] })).digest).toBe(byOpa.digest);
    expect((await verify(await signWith({ "data.json": '{"limit":1}' }))).digest).not.toBe(byOpa.digest);
    expect(byOpa.revision).toBe(byOpa.digest.slice(0, 12));
  });

  const named = (revision) => signWith({ ".manifest": JSON.stringify({ revision }) }).then(verify);

  test.each(["9fceb02", "v1.2.3-rc.1+b5", "2030-01-15T09:30:00+01:00", "feature/x_y@4", "a".repeat(128)])(
    "%s names a revision",
    async (revision) => expect((await named(revision)).revision).toBe(revision),
  );

  test.each(["..", "-f", "a b", "a\n", 'a"', "a?b", "a%2f", "a\u202e", "a".repeat(129), 7])(
    "%j does not",
    (revision) => expect(named(revision)).rejects.toMatchObject({ code: "invalid_revision" }),
  );
});

describe("refusals", () => {
  const resigned = (forge) =>
    edit(signed, {
      ".signatures.json": (text) => JSON.stringify({ signatures: forge(JSON.parse(text).signatures[0]) }),
    });
  const withHeader = (header, token) => `${base64url(header)}.${token.split(".")[1]}`;
  const publicPem = () => readFileSync(testKey().publicFile);
  const macSigned = (text) => `${text}.${createHmac("sha256", publicPem()).update(text).digest("base64url")}`;

  test.each([
    ["unsigned_bundle", /not signed: sign it/, () => unsigned],
    ["untrusted_signature", /no trusted key.*--trust/, () => signWith({}, makeKey())],
    [
      "untrusted_signature",
      /no trusted key/,
      () => resigned((token) => [`${withHeader({ alg: "none" }, token)}.`]),
    ],
    [
      "untrusted_signature",
      /no trusted/,
      () => resigned((token) => [macSigned(withHeader({ alg: "HS256" }, token))]),
    ],
    ["altered_bundle", /"policy.wasm" was changed/, () => edit(signed, { "policy.wasm": "x" })],
    ["altered_bundle", /"data.json" was changed/, () => edit(signed, { "data.json": '{"limit":1}' })],
    [
      "altered_bundle",
      /"data.json" was changed/,
      () => edit(signed, { "data.json": '{"limit":1.0,"__proto__":{}}' }),
    ],
    ["altered_bundle", /"data.json" was changed/, () => edit(signed, { "data.json": "{".repeat(100_000) })],
    [
      "altered_bundle",
      /".manifest" was changed/,
      () => edit(signed, { ".manifest": (m) => m.replace("r1", "r2") }),
    ],
    ["altered_bundle", /"data.json" was removed/, () => edit(signed, { "data.json": undefined })],
    ["altered_bundle", /"more.rego" was added/, () => edit(signed, { "more.rego": "package more" })],
    ["delta_bundle", /delta.*complete bundle/, () => tarball([[{ name: "/patch.json" }, '{"data":[]}']])],
    ["source_only_bundle", /no policy.wasm.*-t wasm/, () => signWith({ "policy.wasm": undefined })],
    ["truncated_bundle", /ends too soon/, () => signed.subarray(0, -1)],
    ["truncated_bundle", /ends too soon/, () => retar(signed, (bytes) => bytes.subarray(0, 10_000))],
    ["truncated_bundle", /ends too soon/, () => Buffer.alloc(0)],
    ["malformed_bundle", /not a gzipped tar/, () => gunzipSync(signed)],
    ["malformed_bundle", /not a gzipped tar/, () => gzipSync("text".repeat(500))],
    ["malformed_bundle", /exactly one signature/, () => resigned((token) => [token, token])],
    ["malformed_bundle", /"data.json" twice/, () => append(signed, [{ name: "a/../data.json" }, "{}"])],
    [
      "malformed_bundle",
      /not a plain file/,
      () => append(signed, [{ name: "a", type: "symlink", linkname: "b" }]),
    ],
    [
      "malformed_bundle",
      /not a plain file/,
      () => append(signed, [{ name: "a", type: "link", linkname: "b" }]),
    ],
    ["malformed_bundle", /not been merged/, () => signWith({ "blocked/data.yaml": "[]" })],
  ])("%#: %s, %s", async (code, message, archive) => {
    await expect(verify(await archive())).rejects.toMatchObject({
      name: "OctroiError",
      kind: "invalid",
      code,
      message: expect.stringMatching(message),
    });
  });

  test("a member given twice counts as it was signed, whichever a parser would pick", async () => {
    const doubled = await edit(signed, { "data.json": '{"limit":999,"limit":1.0}' });
    expect((await verify(doubled)).data).toBe('{"limit":1.0}');
  });
});

describe("limits", () => {
  const tooLarge = { kind: "too_large", code: "bundle_too_large" };

  test("the unpacked size may reach its limit, and not pass it", async () => {
    const size = gunzipSync(signed).length;
    expect((await verify(signed, { maxBytes: size })).revision).toBe("r1");
    await expect(verify(signed, { maxBytes: size - 1 })).rejects.toMatchObject(tooLarge);
  });

  test("inflating stops at the limit, short of 16 GiB", async () => {
    const bomb = Buffer.concat(Array(16_384).fill(gzipSync(Buffer.alloc(1 << 20))));
    await expect(verify(bomb)).rejects.toMatchObject(tooLarge);
  });

  test("the entries may reach their limit, and not pass it", async () => {
    const folder = gunzipSync(await tarball([[{ name: "a", type: "directory" }]])).subarray(0, 512);
    const withFolders = (count) =>
      retar(signed, (bytes) => Buffer.concat([...Array(count).fill(folder), bytes]));
    const room = MOST_ENTRIES - (await filesOf(signed)).size;
    expect((await verify(withFolders(room))).revision).toBe("r1");
    await expect(verify(withFolders(room + 1))).rejects.toThrow(/over 10000 entries/);
  });
});
