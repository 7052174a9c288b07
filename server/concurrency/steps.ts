/** Work that yields between its steps, so that a worker can take one step for several jobs before the next. */
export type Steps<Result> = Generator<void, Result, void>;

export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const next = steps.next();
    if (next.done) return next.value;
  }
}
