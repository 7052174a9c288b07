import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { readSigningKey, readTrustedKey, trust, writeKeyPair } from "../../server/bundle/keys.js";
import { makeKey } from "../support/bundles.js";
import { tempFolder } from "../support/files.js";

const fileOf = (content) => join(tempFolder({ "key.pem": content }), "key.pem");
const invalid = (pattern) => ({ code: "invalid_key", message: expect.stringMatching(pattern) });

describe("a new pair", () => {
  test("belongs together, and only its owner can read the private half", async () => {
    const { privateFile, publicFile, keyId } = await writeKeyPair(join(tempFolder(), "team"));
    expect(statSync(privateFile).mode & 0o777).toBe(0o600);
    expect((await readTrustedKey(publicFile)).id).toBe(keyId);
    expect(trust(await readSigningKey(privateFile)).id).toBe(keyId);
  });

  test.each([
    ["team.pem", "team.pub.pem"],
    ["team.pub.pem", "team.pem"],
  ])("leaves an existing %s alone, and no %s behind", async (existing, other) => {
    const folder = tempFolder({ [existing]: "precious" });
    await expect(writeKeyPair(join(folder, "team"))).rejects.toMatchObject({ code: "key_exists" });
    expect(readFileSync(join(folder, existing), "utf8")).toBe("precious");
    expect(existsSync(join(folder, other))).toBe(false);
  });
});

describe("reading a key", () => {
  const key = makeKey();
  const { id } = trust(key.publicKey);

  test("takes a file saved on Windows", async () => {
    const saved = (path) => fileOf(`\ufeff${readFileSync(path, "utf8").replaceAll("\n", "\r\n")}`);
    expect((await readTrustedKey(saved(key.publicFile))).id).toBe(id);
    expect(trust(await readSigningKey(saved(key.privateFile))).id).toBe(id);
  });

  test("takes the form that `openssl ecparam` writes", async () => {
    const pem = key.privateKey.export({ type: "sec1", format: "pem" });
    expect(trust(await readSigningKey(fileOf(pem))).id).toBe(id);
  });

  test("refuses one half in place of the other", async () => {
    await expect(readTrustedKey(key.privateFile)).rejects.toMatchObject(invalid(/is a private key/));
    await expect(readSigningKey(key.publicFile)).rejects.toMatchObject(invalid(/is not a private key/));
  });

  test("refuses a key that has a passphrase", async () => {
    const pem = key.privateKey.export({
      type: "pkcs8",
      format: "pem",
      cipher: "aes-256-cbc",
      passphrase: id,
    });
    await expect(readSigningKey(fileOf(pem))).rejects.toMatchObject(invalid(/without a passphrase/));
  });

  test.each([
    ["rsa", { modulusLength: 1024 }],
    ["ec", { namedCurve: "secp256k1" }],
    ["x25519", {}],
  ])("refuses %s %j", async (type, options) => {
    const { publicFile } = makeKey(type, options);
    await expect(readTrustedKey(publicFile)).rejects.toMatchObject(invalid(/not a supported key/));
  });

  test("names a file that is missing, or is no key", async () => {
    await expect(readTrustedKey(join(tempFolder(), "gone.pem"))).rejects.toMatchObject(
      invalid(/gone.pem can't be read/),
    );
    await expect(readTrustedKey(fileOf("a shared secret"))).rejects.toMatchObject(
      invalid(/key.pem is not a public key/),
    );
  });
});
