import { z } from "zod";
import { parseDuration } from "../../clients/common/duration.js";

const calendarTime = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

/** A moment written as an age (`7d`), a day or a time, read as milliseconds once `now` is known. UTC is the default. */
export const momentSchema = z
  .string()
  .trim()
  .transform((text, context) => {
    const age = parseDuration(text);
    if (age !== undefined) return (now: number) => now - age;
    // In a query string that was not escaped, the + of an offset arrives as a space.
    const spelled = text
      .toUpperCase()
      .replace(/^(.{10}) /, "$1T")
      .replace(/ ?UTC$/, "Z")
      .replace(/ \+?/, "+")
      .replace(/T\d\d:\d\d(?!:)/, "$&:00")
      .replace(/T[\d:.]+$/, "$&Z");
    if (calendarTime.safeParse(spelled).success) return () => Date.parse(spelled);
    context.addIssue(
      `cannot read ${JSON.stringify(text)} as a date: write 7d, 2026-03-01 or 2026-03-01 09:30:00`,
    );
    return z.NEVER;
  });
