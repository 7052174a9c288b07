import { asArray, asObject, asString, fail, type Family } from "./operands.js";
import { writeJson } from "./value/notation.js";
import { equal, RegoNumber, RegoObject, RegoSet, type Value } from "./value/value.js";

export const json = {
  "json.patch": (target, operations) => asArray(operations).map(asObject).reduce(applyOperation, target),
  "json.marshal_with_options": (value, options) => marshal(value, asObject(options)),
} satisfies Family;

function marshal(value: Value, options: RegoObject): string {
  const layout = { prefix: "", indent: "\t" };
  let pretty = options.entries.length > 0;
  for (const [name, setting] of options.entries) {
    if (name === "prefix" || name === "indent") layout[name] = asString(setting);
    else if (name === "pretty" && typeof setting === "boolean") pretty = setting;
    else fail("unknown option");
  }
  return pretty ? layout.prefix + writeJson(value, `\n${layout.prefix}`, layout.indent) : writeJson(value);
}

/** RFC 6902, extended as in OPA: a path may be an array of keys, and a set's members are their own keys. */
function applyOperation(target: Value, operation: RegoObject): Value {
  const field = (name: string): Value => present(operation.get(name));
  const path = parsePath(field("path"));
  const source = (): Value[] => parsePath(field("from"));
  switch (field("op")) {
    case "add":
      return add(target, path, field("value"));
    case "remove":
      return path.length > 0 ? remove(target, path) : fail("nothing would be left");
    case "replace":
      return add(remove(target, path), path, field("value"));
    case "move":
      return add(remove(target, source()), path, source().reduce(child, target));
    case "copy":
      return add(target, path, source().reduce(child, target));
    case "test":
      return equal(path.reduce(child, target), field("value")) ? target : fail("the test failed");
    default:
      return fail("unknown operation");
  }
}

function parsePath(path: Value): Value[] {
  if (typeof path !== "string") return asArray(path);
  if (path === "") return [];
  return path
    .replace(/^\/+/, "")
    .split("/")
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function add(target: Value, path: Value[], value: Value): Value {
  if (path.length === 0) return value;
  return edit(target, path, (parent, key) => {
    if (parent instanceof RegoSet && !equal(key, value)) fail("a set's member is its own key");
    return withChild(parent, key, value);
  });
}

function remove(target: Value, path: Value[]): Value {
  return path.length === 0 ? null : edit(target, path, withoutChild);
}

/** Rebuilds `target` around a change to the collection that holds the path's last key. */
function edit(target: Value, path: Value[], change: (parent: Value, key: Value) => Value): Value {
  const key = path[0]!;
  if (path.length === 1) return change(target, key);
  return withChild(withoutChild(target, key), key, edit(child(target, key), path.slice(1), change));
}

function child(parent: Value, key: Value): Value {
  if (parent instanceof RegoObject) return present(parent.get(key));
  if (parent instanceof RegoSet) return present(parent.items.find((item) => equal(item, key)));
  const items = asArray(parent);
  return present(items[indexIn(items, key)]);
}

function withChild(parent: Value, key: Value, value: Value): Value {
  if (parent instanceof RegoObject) return new RegoObject([...parent.entries, [key, value]]);
  if (parent instanceof RegoSet) return new RegoSet([...parent.items, value]);
  const items = asArray(parent);
  return items.toSpliced(indexIn(items, key), 0, value);
}

function withoutChild(parent: Value, key: Value): Value {
  child(parent, key);
  if (parent instanceof RegoObject)
    return new RegoObject(parent.entries.filter(([other]) => !equal(other, key)));
  if (parent instanceof RegoSet) return new RegoSet(parent.items.filter((item) => !equal(item, key)));
  const items = asArray(parent);
  return items.toSpliced(indexIn(items, key), 1);
}

/** A place in the array, or the one just past its end. */
function indexIn(items: Value[], key: Value): number {
  if (key === "-") return items.length;
  const text = key instanceof RegoNumber ? key.text : asString(key);
  return /^(0|-0+|\+\d+|[1-9]\d*)$/.test(text) && Number(text) <= items.length
    ? Number(text)
    : fail("bad index");
}

function present(value: Value | undefined): Value {
  return value === undefined ? fail("nothing there") : value;
}
