import { Counter, type CounterConfiguration } from "prom-client";

/** A tree of counts, with one level for each label. */
interface Tally {
  count: number;
  byValue: Map<string, Tally>;
}

/** A fast counter. prom-client validates labels at every `inc`, so counts are passed to it only at a scrape. */
export function talliedCounter(config: CounterConfiguration<string>): (labelValues: string[]) => void {
  const root: Tally = { count: 0, byValue: new Map() };
  const counter = new Counter({ ...config, collect: () => report(root, []) });

  function report(tally: Tally, values: string[]): void {
    if (tally.count > 0) counter.labels(...values).inc(tally.count);
    tally.count = 0;
    for (const [value, next] of tally.byValue) report(next, [...values, value]);
  }

  return (labelValues) => {
    let tally = root;
    for (const value of labelValues) {
      let next = tally.byValue.get(value);
      if (!next) tally.byValue.set(value, (next = { count: 0, byValue: new Map() }));
      tally = next;
    }
    tally.count++;
  };
}
