import type { KeyObject } from "node:crypto";

export interface TrustedKey {
  /** A fingerprint of the public key. */
  id: string;
  key: KeyObject;
}

/** What a bundle holds, once a trusted key has vouched for every byte of it. */
export interface VerifiedBundle {
  /** The name in its `.manifest`, or one made from its digest. */
  revision: string;
  /** Covers the signed files, so a rebuilt or re-signed archive with the same content has the same digest. */
  digest: string;
  /** The trusted key that signed it. */
  keyId: string;
  wasm: Uint8Array;
  /** The data document, as JSON text. */
  data: string;
  /** Rego sources by file name. */
  modules: ReadonlyMap<string, string>;
}
