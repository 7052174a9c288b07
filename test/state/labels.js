import { codeOf, countCodes, newClerk } from "./office.js";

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

  test.each([
    ["acme", undefined],
    [undefined, "acme"],
  ])("labels left in the tenant %s close a grant in the tenant %s", async (from, to) => {
    const reader = newClerk({ tenant: from });
    await Promise.all([replicas.one.decide(reader("browse")), replicas.one.decide(reader("peek"))]);
    const sender = newClerk({ id: reader.subject.id, tenant: to });
    expect(codeOf(await replicas.other.decide(sender("send")))).toBe("tainted");
  });

  test("an unlisted tool on a server that observes leaves every label", async () => {
    const clerk = newClerk();
    const observed = await replicas.one.decide(clerk("unlisted", {}, { environment: { server: "trial" } }));
    expect(codeOf(observed)).toBe("observed");
    expect(codeOf(await replicas.other.decide(clerk("send")))).toBe("tainted");
  });

  test.each(["acme", undefined])(
    "of two calls that exclude each other, sent together, one is allowed (the second's tenant: %s)",
    async (tenant) => {
      const races = Array.from({ length: 10 }, () => {
        const buyer = newClerk();
        const seller = newClerk({ id: buyer.subject.id, tenant });
        return Promise.all([replicas.one.decide(buyer("buy")), replicas.other.decide(seller("sell"))]);
      });
      for (const race of await Promise.all(races))
        expect(countCodes(race)).toEqual({ granted: 1, tainted: 1 });
    },
  );
}
