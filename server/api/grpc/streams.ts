import * as grpc from "@grpc/grpc-js";

/** Tracks the calls that never end by themselves, such as a health `Watch`, so that a shutdown need not wait for them. */
export function trackStreams(): { interceptor: grpc.ServerInterceptor; endAll(): void } {
  const open = new Set<grpc.ServerInterceptingCallInterface>();
  return {
    interceptor({ responseStream }, call) {
      if (!responseStream) return new grpc.ServerInterceptingCall(call);
      open.add(call);
      return new grpc.ServerInterceptingCall(call, {
        start: (next) => next({ onCancel: () => open.delete(call) }),
      });
    },
    endAll() {
      for (const call of open)
        call.sendStatus({ code: grpc.status.UNAVAILABLE, details: "the replica is shutting down" });
    },
  };
}
