// The API's responses as the browser gets them, derived from the service's own types.
import type * as Approvals from "../../admin/approvals.js";
import type { ToolAccess, ToolPage } from "../../analysis/catalog.js";
import type * as Counts from "../../audit/overview.js";
import type { FoundDecision, Page } from "../../audit/search/search.js";
import type * as Calls from "../../call.js";
import type * as Blocks from "../../control/blocks.js";
import type { BundleList } from "../../control/bundle-list.js";
import type { PolicyInput } from "../../policy-input.js";
import type { Serialized } from "../../json/raw.js";
import type { ShadowReport } from "../../simulation/shadow-report.js";
import type { ApprovalView } from "../../state/approvals.js";

export type { Right, Viewer } from "../../access/rights.js";
export type { Claim } from "../../analysis/access.js";
export type { RuleAccess } from "../../analysis/catalog.js";
export type { Facet } from "../../audit/row.js";
export type { Reason } from "../../call.js";
export type { Trial } from "../../decision/try.js";
export type { ShadowReport };

/** As much of a call as is known. A refused request may have no subject. */
export interface Call extends Omit<Partial<Calls.Call>, "action"> {
  action: Partial<Omit<PolicyInput["action"], "kind">> & { name: string; kind?: string };
}

export interface Decision extends Omit<Serialized<FoundDecision>, "input"> {
  input?: PolicyInput;
}

export type DecisionPage = Omit<Page, "decisions"> & { decisions: Decision[] };
export type Approval = Serialized<ApprovalView>;
export type ApprovalPage = Serialized<Approvals.ApprovalPage>;
export type Block = Serialized<Blocks.Block>;
export type BlockList = Serialized<Blocks.BlockList>;
export type Overview = Counts.Overview & { revision?: string };
export type Rollout = Serialized<BundleList>;
export type Activation = Rollout["activations"][number];
export type Disagreement = ShadowReport["disagreements"][number];
export type Tool = ToolAccess;
export type Catalog = ToolPage & { revision?: string; hasOwnRego?: boolean };
