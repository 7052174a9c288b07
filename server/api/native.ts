// The calls of DecisionService, independent of the transport.
import type { Method } from "../../clients/typescript/src/transport.js";
import { completeBatch, decideBatch, withinCapacity } from "../decision/batch.js";
import { complete } from "../decision/complete.js";
import { decide } from "../decision/decide.js";
import { filterTools } from "../decision/filter.js";
import { listPaths } from "../decision/paths.js";
import type { Origin, DecisionService } from "../decision/pipeline.js";
import { redeem } from "../decision/redeem.js";
import {
  batchSchema,
  completeSchema,
  type DecideRequest,
  readDecideRequest,
  readFilterRequest,
  redeemSchema,
  screenSchema,
  tooLarge,
} from "../decision/requests.js";
import { getSandbox } from "../decision/sandbox.js";
import { screen } from "../decision/screen.js";
import { checked } from "../json/check.js";
import { checkValues } from "../json/parse.js";
import type { SplitBody } from "../screen/split.js";

/** A request's body, which each call decodes in one of these ways. */
export interface Incoming {
  bytes: number;
  /** Decodes it, marking numbers that would be rounded. */
  exact(): unknown;
  /** Decodes it, for calls in which rounding is harmless. */
  plain(): unknown;
  /** Decodes it, but leaves its result as JSON text. */
  split(): Promise<SplitBody>;
  /** Like `split`, for each request of a batch. */
  splitBatch(): SplitBody[];
}

interface NativeCall<Answer = object> {
  limit: "requestBytes" | "batchBytes" | "resultBytes";
  run(service: DecisionService, origin: Origin, incoming: Incoming): Promise<Answer>;
}

/** A call that takes the request for a decision. */
function aboutCall<Answer>(
  answer: (service: DecisionService, origin: Origin, request: DecideRequest) => Promise<Answer>,
): NativeCall<Answer> {
  return {
    limit: "requestBytes",
    run(service, origin, incoming) {
      const request = readDecideRequest(incoming.exact(), service.limits.requestDepth);
      return withinCapacity(service, origin, 1, () => answer(service, origin, request));
    },
  };
}

export const NATIVE_CALLS = {
  decide: aboutCall(decide),
  decideBatch: {
    limit: "batchBytes",
    async run(service, origin, incoming) {
      const { requestBytes, requestDepth } = service.limits;
      const { requests } = checked(batchSchema, incoming.exact());
      const decisions = await decideBatch(service, origin, requests, (item) => {
        if (incoming.bytes > requestBytes) {
          checkValues(item, requestDepth);
          if (Buffer.byteLength(JSON.stringify(item)) > requestBytes)
            throw tooLarge("this request", requestBytes);
        }
        return readDecideRequest(item, requestDepth);
      });
      return { decisions };
    },
  },
  complete: {
    limit: "resultBytes",
    async run(service, origin, incoming) {
      const { envelope, result } = await incoming.split();
      const request = checked(completeSchema, envelope);
      return withinCapacity(service, origin, 1, () => complete(service, origin, request, result));
    },
  },
  completeBatch: {
    limit: "requestBytes",
    async run(service, origin, incoming) {
      const { resultBytes } = service.limits;
      if (incoming.bytes > resultBytes) throw tooLarge("the request", resultBytes);
      const items = incoming
        .splitBatch()
        .map(({ envelope, result }) => ({ request: checked(completeSchema, envelope), result }));
      return { completions: await completeBatch(service, origin, items) };
    },
  },
  screen: {
    limit: "resultBytes",
    async run(service, origin, incoming) {
      const { envelope, result } = await incoming.split();
      const request = checked(screenSchema, envelope);
      return withinCapacity(service, origin, 1, () => screen(service, origin, request, result));
    },
  },
  filterTools: {
    limit: "batchBytes",
    run(service, origin, incoming) {
      const request = readFilterRequest(incoming.plain());
      return withinCapacity(service, origin, request.tools.length || 1, () =>
        filterTools(service, origin, request),
      );
    },
  },
  listPaths: aboutCall(listPaths),
  getSandbox: aboutCall(getSandbox),
  redeem: {
    limit: "batchBytes",
    run(service, origin, incoming) {
      const { ticket } = checked(redeemSchema, incoming.plain());
      return withinCapacity(service, origin, 1, () => redeem(service, origin, ticket));
    },
  },
} satisfies Record<Method, NativeCall>;
