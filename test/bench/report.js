export const missed = [];

export function quantile(values, share) {
  return Float64Array.from(values).sort()[Math.min(Math.floor(values.length * share), values.length - 1)];
}

export const median = (values) => quantile(values, 0.5);

export const figure = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

/** The median, then the least and the greatest. */
export function spread(values) {
  return `${figure(median(values))} (${figure(Math.min(...values))}–${figure(Math.max(...values))})`;
}

export function table(headings, rows) {
  for (const row of [headings, headings.map(() => "---"), ...rows]) console.log(`| ${row.join(" | ")} |`);
  console.log();
}

/** Each row is [what, value or values, "≥" or "≤", bound, unit]. */
export function targets(rows) {
  const cells = rows.map(([what, measured, relation, bound, unit = "×"]) => {
    const values = [measured].flat();
    const met = relation === "≥" ? median(values) >= bound : median(values) <= bound;
    if (!met) missed.push(what);
    const shown = values.length > 1 ? spread(values) : figure(values[0]);
    return [what, shown, `${relation} ${figure(bound)}${unit}`, met ? "met" : "MISSED"];
  });
  table(["Measure", "Result", "Target", ""], cells);
}

export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The median time of a few turns, in milliseconds. */
export async function typical(work, turns = 7) {
  const times = [];
  for (let turn = 0; turn < turns; turn++) times.push(await timed(() => work(turn)));
  return median(times);
}
