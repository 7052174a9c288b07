import { OctroiError } from "../errors.js";

const REBUILD = "build it again with `octroi bundle build`";

const CURES = {
  malformed_bundle: `send the .tar.gz that \`octroi bundle build\` or \`opa build -t wasm\` wrote`,
  truncated_bundle: "copy it again, whole",
  bundle_too_large: "make its data smaller, or raise limits.bundle_bytes",
  unsigned_bundle: "sign it with `octroi bundle build --key` or `opa build --signing-key`",
  untrusted_signature: "sign it with a trusted key, or add its public key with --trust",
  altered_bundle: `find out what changed it, and ${REBUILD}`,
  delta_bundle: "send a complete bundle instead",
  source_only_bundle: "compile it with `octroi bundle build` or `opa build -t wasm`",
  invalid_revision: "use up to 128 letters, digits and . _ - + : @ /, starting with a letter or a digit",
};

/** Why a bundle is refused, followed by the cure. */
export function refusal(code: keyof typeof CURES, cause: string): OctroiError {
  return new OctroiError(code, `${cause}: ${CURES[code]}`);
}

/** A name from an archive, made safe to show: it is anyone's text, of any length. */
export function quoted(name: string): string {
  return JSON.stringify(name.slice(0, 200));
}
