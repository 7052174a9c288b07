import { ANY, NAME, type Sampling } from "../sampling.js";

export const sampling: Sampling<unknown> = {
  unlisted: [`/${NAME}`, "/"],
  patterns(entry) {
    let folders = ["/"];
    const above: string[] = [];
    for (const segment of entry.split("/").filter(Boolean)) {
      above.push(folders[0]!);
      folders = folders.flatMap((folder) =>
        segment === "**" ? [folder, `${folder}${ANY}/`] : `${folder}${segment.replaceAll("*", NAME)}/`,
      );
    }
    // A call on a folder can answer for what lies inside it.
    return [folders.map((folder) => folder + ANY), above];
  },
};
