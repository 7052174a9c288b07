// OAuth 2.0 Token Exchange (RFC 8693): the identity provider trades the user's token for one that the server takes.
import { createHash } from "node:crypto";
import { messageOf } from "../../typescript/src/errors.js";
import { readBody } from "../frames.js";
import { httpClient } from "../http/client.js";
import { type Issuer, readTokenResponse } from "./credential.js";

const TIMEOUT_MS = 10_000;
const GRANT_TYPE = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token";
/** An error's description may quote a token, so only its code is logged. */
const ERROR_CODE = /"error"\s*:\s*"([a-z_]{1,40})"/;

export interface ExchangeSettings {
  token_url: string;
  client_id: string;
  client_secret?: string;
  client_auth: "basic" | "post";
  audience?: string;
  resource?: string;
  scope?: string;
  subject_token_type?: string;
}

export function exchangeIssuer(settings: ExchangeSettings): Issuer {
  const { token_url: url, client_id, client_secret, client_auth, ...wanted } = settings;
  const isBasic = client_secret !== undefined && client_auth === "basic";
  const login = Buffer.from([client_id, client_secret ?? ""].map(encodeURIComponent).join(":"));
  const headers = {
    accept: "application/json",
    "content-type": "application/x-www-form-urlencoded",
    ...(isBasic && { authorization: `Basic ${login.toString("base64")}` }),
  };
  return {
    // By token and not by user, since one of a user's tokens may be worth less than another.
    keyOf: ({ token }) => createHash("sha256").update(token!).digest("base64"),
    async issue({ token }) {
      const body = new URLSearchParams({
        grant_type: GRANT_TYPE,
        subject_token: token!,
        subject_token_type: ACCESS_TOKEN,
        requested_token_type: ACCESS_TOKEN,
        ...wanted,
        ...(!isBasic && { client_id, ...(client_secret && { client_secret }) }),
      }).toString();
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await httpClient({ url })({ method: "POST", headers, body, signal }).catch((error) => {
        throw new Error(`the token exchange failed: ${messageOf(error)}`);
      });
      const { text } = await readBody(response.body);
      if (response.status === 200) return readTokenResponse(text);
      throw new Error(
        `the token exchange was answered with ${response.status} ${ERROR_CODE.exec(text)?.[1] ?? ""}`.trim(),
      );
    },
  };
}
