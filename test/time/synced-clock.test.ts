import { DAY_MS } from "../../clients/common/duration.js";
import { syncedClock } from "../../server/time/synced-clock.js";

const START = Date.parse("2031-05-06");
const JUMP = 26 * 3_600_000;

/** A clock whose sources are off from the true time by `world.host` and `world.database`. */
async function started(shifts = {}) {
  const world = { elapsed: 0, host: 0, database: 0, delay: 0, ...shifts };
  const time = syncedClock({
    host: () => START + world.elapsed + world.host,
    monotonic: () => world.elapsed,
    async readDatabase() {
      const reading = START + world.elapsed + world.database;
      world.elapsed += world.delay;
      return reading;
    },
  });
  await time.sync();
  const errorOf = (clock) => Math.round((clock() - START - world.elapsed) / 1000) * 1000 + 0;
  const state = () => ({ now: errorOf(time.now), earliest: errorOf(time.earliest), fault: time.fault() });
  const shift = (change) => (Object.assign(world, change), time.sync());
  return { world, time, state, shift };
}

const RIGHT = { now: 0, earliest: 0, fault: undefined };

test.each([9000, -9000])("a host that is %d ms off keeps the database's time", async (host) => {
  expect((await started({ host })).state()).toEqual({ ...RIGHT, earliest: Math.min(host, 0) });
});

test("a slow answer neither moves the clock nor counts as a disagreement", async () => {
  const { state, shift } = await started();
  await shift({ delay: 60_000 });
  expect(state()).toEqual(RIGHT);
});

test.each([
  ["host", JUMP, "93600 s ahead of"],
  ["host", -JUMP, "93600 s behind"],
  ["database", JUMP, "93600 s behind"],
  ["database", -JUMP, "93600 s ahead of"],
])("when the %s jumps by %d ms, the time runs on and the fault is named", async (which, ms, distance) => {
  const { state, shift } = await started();
  await shift({ [which]: ms });
  expect(state()).toEqual({ now: 0, earliest: Math.min(ms, 0), fault: expect.stringContaining(distance) });
  await shift({ [which]: 0 });
  expect(state()).toEqual(RIGHT);
});

test("a jump of the host is seen before the next sync", async () => {
  const { world, state } = await started();
  world.host = JUMP;
  expect(state()).toEqual({ ...RIGHT, fault: expect.any(String) });
  world.host = 0;
  expect(state()).toEqual(RIGHT);
});

test.each(["host", "database"])(
  "a start with the %s ahead deletes nothing early, and recovers",
  async (which) => {
    const { state, shift } = await started({ [which]: JUMP });
    expect(state()).toMatchObject({ earliest: 0, fault: expect.any(String) });
    await shift({ [which]: 0 });
    expect(state()).toEqual(RIGHT);
  },
);

test("when both jump forward, the time follows at once and deletion a day later", async () => {
  const { world, time, state, shift } = await started();
  await shift({ database: JUMP });
  world.host = JUMP;
  expect(state()).toEqual({ ...RIGHT, fault: expect.any(String) });
  expect(await time.sync()).toBe(JUMP);
  await shift({ host: 2 * JUMP, database: 2 * JUMP });
  expect(state()).toEqual({ ...RIGHT, now: 2 * JUMP });
  world.elapsed += DAY_MS;
  expect(state()).toEqual({ ...RIGHT, now: 2 * JUMP, earliest: 2 * JUMP });
});
