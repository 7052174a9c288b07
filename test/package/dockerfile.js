// The Dockerfile's steps, carried out in folders. A Node.js on the host stands in for the base image.
import { exec } from "node:child_process";
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { promisify } from "node:util";
import { tempFolder } from "../support/files.js";

const linesOf = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter((line) => line && !line.startsWith("#"));

/** As in Docker, the last pattern that fits a path or one of its folders decides. */
function buildContext(checkout) {
  const patterns = linesOf(join(checkout, ".dockerignore")).map((line) => {
    const glob = line.replace(/^!/, "").replaceAll(".", "\\.");
    const source = glob.replace(/\*\*\/|\*/g, (stars) => (stars === "*" ? "[^/]*" : "(.*/)?"));
    return { kept: line.startsWith("!"), line, fits: new RegExp(`^${source}(/|$)`) };
  });
  const isKept = (path) =>
    path === "" ||
    patterns.some(({ line }) => line.startsWith(`!${path}/`)) ||
    (patterns.findLast(({ fits }) => fits.test(path))?.kept ?? true);
  const context = tempFolder();
  cpSync(checkout, context, { recursive: true, filter: (path) => isKept(relative(checkout, path)) });
  return context;
}

function copy(stage, words, context, stages) {
  const from = words.find((word) => word.startsWith("--from="))?.slice("--from=".length);
  const sources = words.filter((word) => !word.startsWith("--"));
  const destination = sources.pop();
  const target = join(destination.startsWith("/") ? stage.root : stage.cwd, destination);
  for (const source of sources) {
    const into = destination.endsWith("/") ? join(target, basename(source)) : target;
    cpSync(join(from ? stages[from].root : context, source), into, {
      recursive: true,
      verbatimSymlinks: true,
    });
  }
}

/**
 * Resolves to the context and the stages by name, the last as `image`. A stage has its `base`, `root` and `cwd`, and the
 * text of each instruction that only sets something, such as `USER`.
 */
export async function buildImage(checkout, env) {
  const context = buildContext(checkout);
  const stages = {};
  let stage;
  for (const line of linesOf(join(checkout, "Dockerfile"))) {
    const [instruction, ...words] = line.split(" ");
    const text = words.join(" ");
    if (instruction === "FROM") stage = stages[words[2] ?? "image"] = { root: tempFolder(), base: words[0] };
    else if (instruction === "WORKDIR") mkdirSync((stage.cwd = join(stage.root, text)), { recursive: true });
    else if (instruction === "COPY") copy(stage, words, context, stages);
    else if (instruction === "RUN") await promisify(exec)(text, { cwd: stage.cwd, env });
    else stage[instruction] = text;
  }
  return { context, ...stages };
}
