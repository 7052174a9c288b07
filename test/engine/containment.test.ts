import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createWatchdog } from "../../server/concurrency/pool/watchdog.js";
import { repository, tempFolder } from "../support/files.js";
import { compile, withPolicy } from "./policies.js";

const RULES = `
twice := [input, data.tag] if regex.match("^[0-9]+$", json.marshal(input))

endless if {
	digits := numbers.range(1, 1000)
	some a in digits
	some b in digits
	some c in digits
	some d in digits
	[a, b, c, d] == input
}

spin := replace("ab", input, "-")

numbers_up_to := count(numbers.range(1, input))

padded := count(sprintf(concat("", ["%1000000[1]d" | some _ in numbers.range(1, input)]), [1]))

conflict := value if some value in input

echo := input

unpacked := json.marshal(json.unmarshal(input))

`;
const NAMES = ["twice", "endless", "spin", "numbers_up_to", "padded", "conflict", "echo", "unpacked"];
const data = '{"tag":"t"}';

let wasm;
beforeAll(async () => {
  wasm = await compile(RULES, NAMES);
});

/** Queues the bad calls among good ones, checks the good ones' answers, and resolves to the bad ones'. */
async function amongGoodCalls(policy, ...badCalls) {
  const numbers = Array.from({ length: 50 }, (_, n) => n);
  const good = () =>
    Promise.all(numbers.map(async (n) => (await policy.evaluate("t/twice", `${n}`, 0)).json));
  const rounds = [good()];
  const bad = badCalls.map(([name, input]) => {
    const evaluation = policy.evaluate(`t/${name}`, input, 0);
    rounds.push(good());
    return evaluation;
  });
  for (const round of [...(await Promise.all(rounds)), await good()]) {
    expect(round).toEqual(numbers.map((n) => `[${n},"t"]`));
  }
  return Promise.all(bad);
}

const failure = (pattern) => ({
  kind: "error",
  message: expect.stringMatching(pattern),
  micros: expect.any(Number),
});

describe("the deadline", () => {
  test("ends endless evaluations, and spares the calls queued with them", async () => {
    const answers = await withPolicy(wasm, { data, deadlineMs: 150, memoryMb: 1024 }, (policy) =>
      amongGoodCalls(policy, ["endless", "0"], ["spin", '""']),
    );
    expect(answers).toEqual(Array(2).fill(failure(/ran for more than 150 ms/)));
  });

  test("ends an endless evaluation that closing waits for", async () => {
    const [pending] = await withPolicy(wasm, { deadlineMs: 50, memoryMb: 1024 }, (policy) => [
      policy.evaluate("t/endless", "0", 0),
    ]);
    expect(await pending).toEqual(failure(/ran for more than/));
  });

  test("does not count the time in the queue", async () => {
    const deadlineMs = 150;
    await withPolicy(wasm, { deadlineMs }, async (policy) => {
      const evaluate = () => policy.evaluate("t/numbers_up_to", "2000", 0);
      const samples = await Promise.all(Array.from({ length: 20 }, evaluate));
      const count = Math.ceil((3 * deadlineMs * 1000) / Math.min(...samples.map(({ micros }) => micros)));
      const answers = await Promise.all(Array.from({ length: count }, evaluate));
      expect(new Set(answers.map(({ json }) => json))).toEqual(new Set(["2000"]));
    });
  });

  test("does not count a pause of the process", async () => {
    const wasmFile = join(tempFolder({ "policy.wasm": wasm }), "policy.wasm");
    const child = spawn(process.execPath, [join(repository, "test/engine/keep-busy.js"), wasmFile, "400"]);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    expect((await lines.next()).value).toBe("started");
    for (let pauses = 0; pauses < 3; pauses++) {
      await sleep(60);
      child.kill("SIGSTOP");
      await sleep(500);
      child.kill("SIGCONT");
    }
    child.stdin.end();
    const exited = once(child, "close");
    expect((await lines.next()).value).toBe("value");
    await exited;
  });
});

describe("the memory ceiling", () => {
  test("fails an evaluation above it, and not one below", async () => {
    const text = (bytes) => JSON.stringify("x".repeat(bytes));
    const answers = await withPolicy(wasm, { data, memoryMb: 4 }, (policy) =>
      amongGoodCalls(
        policy,
        ["numbers_up_to", "100000000"],
        ["numbers_up_to", "1000"],
        ["twice", text(5 << 20)],
        ["conflict", `[${text(1 << 19)}]`],
      ),
    );
    const hungry = failure(/needs more than 4 MB/);
    expect(answers.map(({ kind }) => kind)).toEqual(["error", "value", "error", "value"]);
    expect([answers[0], answers[2]]).toEqual([hungry, hungry]);
  });

  test("holds for a host built-in", async () => {
    const [answer] = await withPolicy(wasm, { data, memoryMb: 4 }, (policy) =>
      amongGoodCalls(policy, ["padded", "20"]),
    );
    expect(answer).toEqual(failure(/needs more than 4 MB/));
  });

  test("holds for what a call allocates outside the Wasm memory", async () => {
    const held = [];
    const blamed = await new Promise((resolve) => {
      const watchdog = createWatchdog(
        { deadlineMs: 60_000, memoryMb: 4 },
        {
          running: () => (held.push(Buffer.alloc(16 << 20, 1)), 7),
          busy: () => held.length < 40,
          exceeded: (id, why) => (watchdog.stop(), resolve([id, why])),
        },
      );
      watchdog.start();
    });
    expect(blamed).toEqual([7, "it needs more than 4 MB"]);
    expect(held.length * 16).toBeGreaterThan(100);
  });
});

describe("after a failure", () => {
  const nested = `${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`;

  test.each([
    ["rules that conflict", "conflict", "[1,2]", 100],
    ["a deep input", "echo", nested, 5],
    ["a deep value inside a string", "unpacked", JSON.stringify(nested), 5],
    ["half a surrogate pair inside a string", "unpacked", JSON.stringify('"\\ud800"'), 100],
  ])("%s leaves no trace", async (_, name, input, times) => {
    await withPolicy(wasm, { data }, async (policy) => {
      const repeats = Array.from({ length: times }, () => policy.evaluate(`t/${name}`, input, 0));
      const answers = [...(await amongGoodCalls(policy, [name, input])), ...(await Promise.all(repeats))];
      expect(new Set(answers.map(({ kind }) => kind))).toEqual(new Set(["error"]));
      expect(new Set(answers.map(({ message }) => message)).size).toBe(1);
    });
  });
});
