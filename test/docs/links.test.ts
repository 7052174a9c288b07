import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { repository } from "../support/files.js";

const pages = [".", "docs", "deploy"].flatMap((folder) =>
  readdirSync(join(repository, folder), { recursive: folder === "docs" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name)),
);
const read = (page) => readFileSync(join(repository, page), "utf8");
const anchorsOf = (page) =>
  read(page)
    .match(/^#+ .*/gm)
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/^#+ |[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

test.each(pages)("every link in %s leads somewhere", (page) => {
  const links = [
    ...read(page)
      .replace(/```[^]*?```|`[^`]*`/g, "")
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
  ];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(repository, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the index lists every page of the manual", () => {
  const index = read("docs/README.md");
  const manual = pages.filter((page) => page.startsWith("docs/") && page !== "docs/README.md");
  expect(manual.filter((page) => !index.includes(`(${relative("docs", page)})`))).toEqual([]);
});
