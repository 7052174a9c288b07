// google.protobuf.Struct and Value as plain JSON values, in the shape that ts-proto's output calls.
import { type BinaryReader, type BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

type Fields = Record<string, unknown>;

/** Deeper values decode as NaN, like a value of no kind, and the receiver's own check names the place. */
const MAX_DEPTH = 512;

const NULL = 1;
const NUMBER = 2;
const STRING = 3;
const BOOLEAN = 4;
const STRUCT = 5;
const LIST = 6;

function writeText(writer: BinaryWriter, field: number, text: string): void {
  if (!text.isWellFormed()) throw new TypeError("gRPC cannot carry a string with a lone surrogate");
  writer.tag(field, WireType.LengthDelimited).string(text);
}

function open(writer: BinaryWriter, field: number): BinaryWriter {
  return writer.tag(field, WireType.LengthDelimited).fork();
}

function writeFields(fields: Fields, writer: BinaryWriter): BinaryWriter {
  for (const [key, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    writeText(open(writer, 1), 1, key);
    writeValue(value, open(writer, 2)).join().join();
  }
  return writer;
}

function writeValue(value: unknown, writer: BinaryWriter): BinaryWriter {
  if (value === null || value === undefined) writer.tag(NULL, WireType.Varint).int32(0);
  else if (typeof value === "number") writer.tag(NUMBER, WireType.Bit64).double(value);
  else if (typeof value === "string") writeText(writer, STRING, value);
  else if (typeof value === "boolean") writer.tag(BOOLEAN, WireType.Varint).bool(value);
  else if (Array.isArray(value)) {
    open(writer, LIST);
    for (const item of value) writeValue(item, open(writer, 1)).join();
    writer.join();
  } else if (typeof value === "object") writeFields(value as Fields, open(writer, STRUCT)).join();
  else throw new TypeError(`JSON has no ${typeof value}`);
  return writer;
}

/** Calls `read` for each field of a message. A field that it declines is skipped. */
function eachField(reader: BinaryReader, length: number, read: (field: number) => boolean): void {
  const end = reader.pos + length;
  while (reader.pos < end) {
    const [field, wireType] = reader.tag();
    if (!read(field)) reader.skip(wireType, field);
  }
  if (reader.pos !== end) throw new RangeError("a field runs past the end of its message");
}

function readFields(reader: BinaryReader, length: number, depth: number): Fields {
  const entries: [string, unknown][] = [];
  eachField(reader, length, (field) => {
    if (field !== 1) return false;
    const entry: [string, unknown] = ["", NaN];
    eachField(reader, reader.uint32(), (part) => {
      if (part === 1) entry[0] = reader.string(true);
      else if (part === 2) entry[1] = readValue(reader, reader.uint32(), depth + 1);
      return part <= 2;
    });
    entries.push(entry);
    return true;
  });
  return Object.fromEntries(entries);
}

function readList(reader: BinaryReader, length: number, depth: number): unknown[] {
  const items: unknown[] = [];
  eachField(reader, length, (field) => {
    if (field === 1) items.push(readValue(reader, reader.uint32(), depth + 1));
    return field === 1;
  });
  return items;
}

function readValue(reader: BinaryReader, length: number, depth: number): unknown {
  let value: unknown = NaN;
  eachField(reader, length, (field) => {
    if (depth > MAX_DEPTH || field > LIST) return false;
    if (field === NUMBER) value = reader.double();
    else if (field === STRING) value = reader.string(true);
    else if (field === BOOLEAN) value = reader.bool();
    else if (field === STRUCT) value = readFields(reader, reader.uint32(), depth);
    else if (field === LIST) value = readList(reader, reader.uint32(), depth);
    else value = reader.int32() === 0 ? null : NaN;
    return true;
  });
  return value;
}

const same = <T>(value: T): T => value;

export const Struct = {
  wrap: same,
  unwrap: same,
  encode: writeFields,
  decode: (reader: BinaryReader, length: number): Fields => readFields(reader, length, 0),
};

export const Value = {
  wrap: same,
  unwrap: same,
  encode: writeValue,
  decode: (reader: BinaryReader, length: number): unknown => readValue(reader, length, 0),
};
