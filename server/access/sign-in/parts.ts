import type { Logger } from "pino";
import type { AuditKey } from "../../audit/key.js";
import type { Control } from "../../control/change.js";
import type { Provider } from "./oidc.js";
import type { SignInConfiguration } from "./configuration.js";

/** The parts of the service that sign-in uses. */
export interface SignInParts extends Control {
  config: SignInConfiguration;
  provider: Provider;
  key: AuditKey;
  log: Logger;
}
