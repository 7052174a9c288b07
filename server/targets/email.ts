import addresses from "email-addresses";
import { z } from "zod";
import { REMOVE_ARGUMENT } from "./advice.js";
import { NAME } from "./sampling.js";
import { checkedText, InvalidTarget, type Parsed, targetType } from "./target.js";

/** Both are in lower case. */
const facts = { address: z.string(), domain: z.string() };
type EmailFacts = Parsed<typeof facts>;

const MAX_MAILBOX_LENGTH = 254;
const MAX_COMMENTS = 3;

/** Leaves out what mail servers read as a route (`%`, `!`, `#`, `=`, quotes), a file, a program or an option. */
const LOCAL_PART = /^(?!-)[\w+&'-]+(?:\.[\w+&'-]+)*$/;
const DOMAIN = /^(?:[a-z\d][a-z\d-]*\.)*[a-z][a-z\d-]*$/i;

/** Refused before parsing. Mail libraries disagree on these, and nested comments make the parser slow. */
const AMBIGUOUS: readonly (readonly [RegExp, string])[] = [
  [/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u, "holds a line break, a control character or broken Unicode"],
  [/\\/, "holds a backslash"],
  [/=\?/, "holds an encoded word; write the name as plain text"],
  [/\([^)]*[(,]/, "holds a comma or a parenthesis within parentheses"],
  [/[:;]/, "holds a group or a route; separate addresses with commas"],
];

/** With their full-width and small forms, which some libraries convert. */
const ADDRESS_MARKS = /[@<>\uff20\uff1c\uff1e\ufe6b\ufe64\ufe65\uff02]/;

export const email = targetType({
  facts,
  searchedBy: ["address", "domain"],
  options: {},
  keys: {
    grant: {
      recipients: z
        .array(checkedText(recipientFault))
        .optional()
        .describe("An address, *@domain for that domain alone, or * for anyone."),
    },
  },
  // The parser is slow.
  maxLength: 8192,
  prepare: ({ optional }) => ({
    derive(text) {
      // Models often fill an unused `cc` with an empty string.
      const recipients = optional && text === "" ? [] : describeRecipients(text);
      return { targets: recipients.map((recipient) => ({ type: "email", ...recipient })) };
    },
  }),
  sampling: {
    unlisted: [`${NAME}@${NAME}.com`],
    patterns: (entry) => [entry === "*" ? [] : [entry.replace("*", NAME)]],
    join: (first, second) => `${first}, ${second}`,
  },
  advice: {
    grantKeys: ["recipients"],
    needs: ({ address }) => [{ key: "recipients", value: address }],
    looks: {
      what: "a mail address",
      rank: 2,
      names:
        /(?:^|_)(?:cc|bcc|recipient|attendee|invitee|(?<!in_)reply_to|(?<!port_)forward(?:ing)?(?:_to)?)s?(?:_(?:e?mail|address|email_address)(?:e?s)?)?$|^(?:to|send_to|notify|notification)_(?:e?mail|address)/,
      described:
        /^(?:\S+ ){0,3}recipients?(?:'s?)? e-?mail|\be-?mail address(?:es)? (?:of (?:\w+ )?recipient|to (?:send|forward|redirect|copy|invite|notify|share))/i,
      // A search or a filter compares addresses, and sends nothing to them.
      notDescribed: /^(?:filter|search|match|sender)\b|\bto (?:match|search|filter|look)\b/i,
      inTool: [
        /^to$|^(?!from_|sender_)\w*(?:e?mail|address(?:es)?)s?$/,
        /\b(?:send|forward|reply|invite|share)\b|^(?=.*\b(?:draft|compose)\b).*(?:mail|message)/,
      ],
    },
    evasion: "one text can hold several addresses",
    wideners: [{ names: /^(?:raw|mime|headers)$/, effect: "name more recipients", cure: REMOVE_ARGUMENT }],
  },
});

function recipientFault(entry: string): string | undefined {
  if (entry === "*") return undefined;
  const [local, domain = "", ...more] = entry.split("@");
  const isValid = (local === "*" || LOCAL_PART.test(local!)) && DOMAIN.test(domain) && more.length === 0;
  return isValid
    ? undefined
    : "expected name@example.com, *@example.com or *, in ASCII and with no other wildcard";
}

/** The mailboxes of an address list. The tool gets the text unchanged, so it must have only one reading. */
export function describeRecipients(text: string): EmailFacts[] {
  for (const [spelling, fault] of AMBIGUOUS) if (spelling.test(text)) throw new InvalidTarget(fault);
  return splitList(text).map((mailbox) => describeMailbox(parseMailbox(mailbox)));
}

/** Splits at the commas outside quotes, because the parser's time grows faster than its input. */
function splitList(text: string): string[] {
  const items = [""];
  for (const [piece] of text.matchAll(/"[^"]*"|[^]/g)) {
    if (piece === ",") items.push("");
    else items[items.length - 1] += piece;
  }
  return items;
}

function parseMailbox(text: string): addresses.ParsedMailbox {
  if (text.length > MAX_MAILBOX_LENGTH) {
    throw new InvalidTarget(`has more than ${MAX_MAILBOX_LENGTH} characters in one address and its name`);
  }
  if (text.split("(").length > MAX_COMMENTS + 1) throw new InvalidTarget("has too many parentheses");
  const [mailbox] = addresses({ input: text, rfc6532: true, startAt: "mailbox" })?.addresses ?? [];
  if (!mailbox) throw new InvalidTarget("must be an email address, or several with commas between them");
  return mailbox as addresses.ParsedMailbox;
}

function describeMailbox({ node, parts, name, address, local, domain }: addresses.ParsedMailbox): EmailFacts {
  if (!LOCAL_PART.test(local)) {
    throw new InvalidTarget(
      "has an address with more than ASCII letters, digits and . _ + - & ' before its @",
    );
  }
  if (!DOMAIN.test(domain)) throw new InvalidTarget("has an address whose domain is not a name in ASCII");
  // The parser drops the quotes, comments and spaces within an address, where another may stop at them.
  if (parts.address.tokens.trim().split(" (")[0] !== address) {
    throw new InvalidTarget("has quotes, a comment or a space within an address");
  }
  // Some mail programs repeat the address as its name.
  const written = name === address ? node!.tokens.replace(`"${address}"`, "") : node!.tokens;
  if (ADDRESS_MARKS.test(written.replace(written.includes("<") ? `<${address}>` : address, ""))) {
    throw new InvalidTarget("has a name or a comment that could be read as an address");
  }
  return { address: address.toLowerCase(), domain: domain.toLowerCase() };
}
