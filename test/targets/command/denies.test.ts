// Each command is text to decide on, under a grant for any command and one deny rule.
import { opaDecisions } from "../../pack/evaluators.js";
import { deciding, shellTools } from "./deciding.js";

const RULES = {
  "rm -rf": {
    forbids: [
      "rm -rf a",
      "rm -fr a",
      "rm -r -f a",
      "rm --force --recursive a",
      "rm a -Rvf",
      "rm --rec --for a",
      "rm -rfI a",
      "/bin/RM -fr a",
      "sudo rm -f -R a",
      "ls | xargs rm -fr",
      "zsh -c '{rm -fr a}'",
    ],
    allows: ["rm -r a", "rm -f a", "rm -- -rf", "rm -r a; rm -f b", "echo rm -rf"],
  },
  "git push": {
    forbids: [
      "git push",
      "git -C a push origin",
      "git -c a=b push",
      "git --git-dir log push",
      "env git push",
    ],
    allows: [
      "git stash push",
      "git stash push --unknown",
      "git log push",
      "git merge push",
      "git -C push status",
    ],
  },
  "git push --force": {
    forbids: ["git push -f", "git push -uf origin a", "git push origin a --force", "git push origin +a"],
    allows: ["git push", "git push --force-with-lease", "git push -o -f", "git fetch --force"],
  },
  "git commit --no-verify": {
    forbids: ["git commit -nm a"],
    allows: ["git commit -m -n", "git commit -m --no-verify"],
  },
  "git stash": { forbids: ["git stash", "git stash pop"], allows: ["git log stash"] },
  "git diff --ext-diff": { forbids: ["git diff --ext-diff"], allows: ["git diff"] },
  "curl -X POST": {
    forbids: ["curl -sXPOST https://a.example/", "curl --request=POST https://a.example/"],
    allows: ["curl -X GET https://a.example/"],
  },
  "find -delete": { forbids: ["find . -delete"], allows: ["find . -name delete"] },
  "gh pr merge": {
    forbids: ["gh pr merge 1", "gh -R a/b pr merge", "gh pr -R a/b merge"],
    allows: ["gh pr view merge"],
  },
  "kubectl delete --all": { forbids: ["kubectl -n a delete pods --all"], allows: ["kubectl delete pod a"] },
};

const entries = Object.keys(RULES);
const settings = {
  servers: { box: { owner: "team", root: "/srv/app", tools: shellTools } },
  grants: [{ id: "any", roles: entries, capabilities: ["shell.run"], commands: ["*"] }],
  denies: entries.map((entry, index) => ({ id: `rule-${index}`, roles: [entry], commands: [entry] })),
};
const { decide, close } = await deciding(settings);
afterAll(close);

const cases = Object.entries(RULES).flatMap(([entry, { forbids, allows }]) => [
  ...forbids.map((command) => [entry, "denied", command]),
  ...allows.map((command) => [entry, "granted", command]),
]);

test.each(cases)("under a rule for %s, the answer is %s for %s", async (role, code, command) => {
  expect((await decide(command, { role })).code).toBe(code);
});

test("OPA's interpreter agrees", async () => {
  const decided = await Promise.all(cases.map(([role, , command]) => decide(command, { role })));
  const inputs = decided.map(({ input }) => input);
  expect(opaDecisions(settings, inputs).map(({ reasons }) => reasons[0].code)).toEqual(
    cases.map(([, code]) => code),
  );
});
