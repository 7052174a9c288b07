import { ANY, NAME, type Sampling } from "../sampling.js";

const URL_COMMANDS = ["curl", "wget", "git ls-remote", "git clone"];

export const sampling: Sampling<{ argv: boolean }> = {
  unlisted: [NAME, `eval $${NAME}`],
  patterns(entry, _key, _options, inGrant) {
    const words = entry.replace(/ \.\.\.$/, "").replace(/^\*$/, "");
    if (!inGrant) return [[`${words} ${ANY}`], [`${words.replaceAll(" ", `${ANY} `)} ${ANY}`]];
    if (words === "") return [[]];
    const unknownOption = [`${words} --${NAME}`];
    return [
      [`${words} ${ANY}`],
      [`${words} ${NAME} ${NAME}`],
      unknownOption,
      words === entry ? [] : unknownOption,
      // Of the described programs, only this one does more under an entry that ends in `...`.
      /^gh(?: api|$)/.test(words) ? [`${words.replace(/^gh$/, "gh api")} ${NAME} -X POST`] : [],
    ];
  },
  embed(type, pattern, { argv }) {
    const word = argv ? pattern : pattern.replace(/[ -*;<>?[-^`{-~]/g, "\\$&");
    const uses = type === "url" ? URL_COMMANDS : argv ? ["cat", "touch"] : ["cat", "touch", "<", ">"];
    return uses.map((use) => `${use} ${word}`);
  },
  join: (first, second, { argv }) =>
    argv ? undefined : `${first}${/^[<>]/.test(second) ? "" : " &&"} ${second}`,
};
