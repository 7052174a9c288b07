import { posix } from "node:path";
import { type Advice, DESTRUCTIVE } from "../advice.js";
import type { FileFacts } from "./facts.js";

/** Folders that hold far more than any one job needs. */
const BROAD_FOLDER =
  /^\/(?:(?:bin|boot|dev|etc|lib|mnt|opt|private|proc|root|run|srv|sys|tmp|usr|var|Volumes)|(?:home|Users)(?:\/[^/]+)?)?$/;
const TAKES_FOLDER = /dir|folder|list|tree|search|grep|find|glob|repo|git/i;

export const advice: Advice<FileFacts> = {
  grantKeys: ["paths"],
  needs({ path, access, glob, unresolved, via, from }, { name }) {
    if (unresolved) return undefined;
    const key = access && access !== "read" ? "write_paths" : "paths";
    if (BROAD_FOLDER.test(path))
      return [{ key, value: path, doubt: "a grant for this folder covers all that is below it" }];
    // The record does not say whether a path is a folder, and two folders must not become the one above them.
    const isFile = via ? posix.extname(path) !== "" && !glob : !TAKES_FOLDER.test(`${name} ${from}`);
    const folder = posix.dirname(path);
    const doubt = access === "remove" ? DESTRUCTIVE : undefined;
    return [{ key, value: path, folder: isFile && !BROAD_FOLDER.test(folder) ? folder : undefined, doubt }];
  },
  looks: {
    what: "a path",
    rank: 1,
    names:
      /(?<!x|json_?|jmes_?|field_|key_)paths?$|file_?names?$|(?:^|_)(?:file|folder|director(?:y|ie)|(?:work|out)?dir|cwd|outfile)s?$|^attachments?$/,
    described: /^(?:\w+ ){0,3}path (?:to|of|where)\b/i,
    notDescribed: /^(?:\w+ ){0,3}e-?mail address/i,
    inTool: [
      /^(?:source|src|destination|dest|dst|target|from|to|output|out|location)s?$/,
      /\b(?:files?|folder|directory|fs)\b/,
    ],
    elsewhere: /^(?:repo|repository|bucket)(?:_(?:name|slug|id|path))?$|^(?:project|drive)_id$/,
  },
  evasion: "a path can hold .., name the folder itself or differ in letter case",
  forbidWith: "classification or except_write_paths",
};
