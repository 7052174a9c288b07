// Targets: what a call acts on, as plain facts for the policy.
import type { Sensitivity } from "../call.js";

export const TARGET_TYPES = ["file", "url", "sql", "tenant"] as const;
export type TargetType = (typeof TARGET_TYPES)[number];

/** Why a value is no target. The message completes "The argument /path …", and never quotes the value. */
export class InvalidTarget extends Error {}

export type AddressClass = "name" | "public" | "private" | "loopback" | "link_local" | "reserved";

export type UrlFacts = {
  url: string;
  scheme: string;
  host: string;
  /** Absent when the scheme is none of the web's. */
  port?: number;
  address: AddressClass;
  credentials: boolean;
};

export type SqlFacts = {
  /** `other` is anything but a query or a change of rows: DDL, COPY, SET, COMMIT and so on. */
  access: "read" | "write" | "other";
  tables: string[];
  written: string[];
  functions: string[];
  unlisted_functions: string[];
};

export type Target = { from: string } & (
  | { type: "file"; path: string; sensitivity: Sensitivity }
  | ({ type: "url" } & UrlFacts)
  | ({ type: "sql"; sensitivity: Sensitivity } & SqlFacts)
  | { type: "tenant"; tenant: string }
);
