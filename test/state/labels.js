import { codeOf, newClerk } from "./office.js";

export function labelCases(replicas) {
  test("labels follow a subject across replicas and sessions, and close a grant once it has them all", async () => {
    const { one, other } = replicas;
    const clerk = newClerk();
    await one.decide(clerk("browse"));
    expect(codeOf(await other.decide(clerk("send")))).toBe("granted");
    await other.decide(clerk("peek", { extra: 1 }));
    expect(codeOf(await other.decide(clerk("send")))).toBe("granted");

    await other.decide(clerk("peek"));
    const stopped = await one.decide(
      clerk("send", {}, { environment: { server: "office", session: "new" } }),
    );
    expect(codeOf(stopped)).toBe("tainted");
    expect((await one.record(stopped.decisionId)).input.environment.labels).toEqual(["private", "untrusted"]);
    expect(codeOf(await one.decide(newClerk({ id: clerk.subject.id, tenant: "globex" })("send")))).toBe(
      "granted",
    );
  });
}
