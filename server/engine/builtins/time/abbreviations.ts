import type { ZonedTime } from "./calendar.js";

/** Intl has no IANA abbreviations, but they follow from its long names. Most are the initials. */
const BY_INITIALS =
  /^(?:(?:Atlantic|Australian \w+|Central|China|Cuba|Eastern|India|Irish|Israel|Japan|Korean|Mountain|New Zealand|Newfoundland|Pacific|Philippine|South Africa) (?:Standard|Daylight)|(?:Central|East|West) Africa|\w+ European Summer|British Summer|Greenwich Mean) Time$/;

const OTHERS: Record<string, string> = {
  "Alaska Daylight Time": "AKDT",
  "Alaska Standard Time": "AKST",
  "American Samoa Standard Time": "SST",
  "Central European Standard Time": "CET",
  "Central Indonesia Time": "WITA",
  "Chamorro Standard Time": "ChST",
  "Coordinated Universal Time": "UTC",
  "Eastern European Standard Time": "EET",
  "Eastern Indonesia Time": "WIT",
  "Hawaii-Aleutian Daylight Time": "HDT",
  "Hawaii-Aleutian Standard Time": "HST",
  "Hong Kong Standard Time": "HKT",
  "Mexican Pacific Daylight Time": "MDT",
  "Mexican Pacific Standard Time": "MST",
  "Moscow Standard Time": "MSK",
  "Pakistan Standard Time": "PKT",
  "Samoa Standard Time": "SST",
  "Taipei Standard Time": "CST",
  "Taiwan Standard Time": "CST",
  "West Africa Standard Time": "WAT",
  "Western European Standard Time": "WET",
  "Western Indonesia Time": "WIB",
  "Yukon Time": "MST",
};

/** Undefined where the time zone database has only digits, such as `+04`. */
export function abbreviation({ zone, epochSeconds }: ZonedTime): string | undefined {
  const name = zone.longName(epochSeconds);
  return BY_INITIALS.test(name) ? name.replace(/[^A-Z]/g, "") : OTHERS[name];
}
