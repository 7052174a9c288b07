// Passwords that are known by their place in a URL, a connection string, an SQL statement or a settings file.
import { looksGenerated } from "./generated.js";
import { eachMatch, type Finder } from "./span.js";
import { isPlaceholder, PASSWORD, secretIn } from "./values.js";

interface Form {
  /** Every match holds this. It is tested first, because it is cheaper. */
  hint: RegExp;
  /** Each has the password as its last group. */
  patterns: RegExp[];
  accepts?: (password: string, text: string) => boolean;
}

const SQL_STRING = String.raw`[NE]?(['"]|\$\w{0,32}\$)((?:(?!\1)[^\\\n]|\\.|\1\1){1,512})\1`;

const FORMS: Form[] = [
  {
    hint: /@/,
    patterns: [
      // The password runs to the last `@` of the authority, since people leave `@` and `#` in it unescaped.
      // A port that is followed by a query or by the end of a string is no password.
      /:\/\/[^\s:/?#"<>\\[]{0,256}:(?!\d{1,5}(?:[?,;'`)]|#\w{0,64}=))([^\s/"<>\\]{1,2048})@(?=[\w[/$%{-])/dg,
      /:\/\/[\w.%-]{0,64}:(?!\d{1,5}\/[\w/=-]{0,128}@)([\w+/=-]{8,128})@(?=\w)/dg,
      // A token in place of the user.
      /(?<=https?):\/\/(?=[A-Za-z_-]{0,40}\d)([\w-]{20,512})@(?=\w)/dg,
    ],
  },
  {
    hint: /\s--?u/,
    accepts: (_, text) => text.includes("://"),
    patterns: [/\s(?:-u|--user) ["']?[\w.@-]{1,64}:(?![\d:]+\s|\/\/)([^\s"']{4,2048})(?:[\s"']|$)/dg],
  },
  {
    hint: /@(?:tcp|unix|\/)|jdbc:oracle|sqlplus/,
    patterns: [
      // Go's MySQL driver, and Oracle's clients.
      /(?<![\w.-])[\w.-]{1,64}:(?!\/\/)([^\s"'`]{1,128}?)@(?:(?:tcp[46]?|unix)\(|\/\w+(?![\w/.-]))/dg,
      /\b(?:jdbc:oracle:\w{1,8}:|sqlplus (?:-\w )?)\w{1,64}\/([^\s@]{1,128})/dg,
    ],
  },
  {
    // With no scheme, only the password's look tells `user:password@host` from `mailto:` or `image:tag@digest`.
    hint: /@(?<=:[^\s"'`/:@]{8,128}@)/,
    patterns: [
      /(?<![\w./:{-])(?!mailto|sips?:|npm:)[\w.-]{1,64}:([^\s"'`/:@]{8,128})@(?!sha\d)[a-z][\w.-]{0,128}[:/]\w/dg,
    ],
    accepts: looksGenerated,
  },
  {
    hint: /identified|password|gen_salt/i,
    patterns: [
      String.raw`\bIDENTIFIED(?<!\b(?:is|are|be) IDENTIFIED)(?<=(?:^|\n|\b(?:USER|ROLE|TO)\s[^;]{1,200}|['"])\s{0,16}IDENTIFIED) (?:(?:WITH|VIA) ['"\w]{1,64} )?(?:BY|AS|USING)\s{1,16}(?:PASSWORD )?${SQL_STRING}`,
      String.raw`\bPASSWORD(?<=(?:\b(?:WITH|ENCRYPTED|LOGIN|SUPERUSER|CREATEDB|(?:ROLE|USER) \S{1,64})\s{1,16})PASSWORD) ${SQL_STRING}`,
      String.raw`\bSET PASSWORD FOR \S{1,128} ?= ?${SQL_STRING}`,
      // A password that the database is asked to hash.
      String.raw`\bpassword\w{0,16} ?= ?(?:crypt|md5|sha[12]?)\(${SQL_STRING}`,
      String.raw`\bcrypt\(${SQL_STRING}, ?gen_salt\(`,
    ]
      .map((source) => new RegExp(source, "dgi"))
      .concat(
        new RegExp(String.raw`\bPASSWORD[ (]${SQL_STRING}`, "dg"),
        /\bIDENTIFIED BY (?!PASSWORD|RANDOM|VALUES)([\w$#]{4,128})(?=;| [A-Z]{4}|$)/dgm,
      ),
  },
  {
    // A line of .pgpass: host:port:database:user:password
    hint: /:(?:[56]\d{3}|\*):/,
    patterns: [
      /(?<![\w.*-])[\w.*-]{1,128}:(?:[56]43\d|\*):[a-z_*][\w-]{0,63}:[a-z_*][\w.-]{0,63}:(\S{4,256})$/dgm,
    ],
  },
  {
    hint: /requirepass|masterauth|chpasswd|password-stdin|htpasswd/,
    patterns: [
      /(?<!\w)(?:requirepass|masterauth) "?([^\s"]{4,256})"?$/dgm,
      /\becho (?:-n )?["']?[\w.-]{1,64}:([^\s"']{1,256})["']? ?\| ?(?:sudo )?chpasswd/dg,
      /\becho (?:-n )?["']?([^\s"']{1,256})["']? ?\|[^|\n]{1,200}--password-stdin/dg,
      /\bhtpasswd -(?=\w{0,8}b)(?:\w{0,8}n\w{0,8}|\w{1,8} \S{1,200}) \S{1,64} ["']?([^\s"']{1,256})/dg,
    ],
  },
];

export const PASSWORD_HINTS = FORMS.map(({ hint }) => hint);

/** What documentation and format strings write where a password would be. */
const TEMPLATE = /\buser(?:name)?\[?:pass(?:word|wd)?\]?@|:%[sv]@|["'] ?[+.] ?\$?\w+ ?[+.] ?["']/i;

export const findPasswords: Finder = (text, report) => {
  for (const { patterns, accepts } of FORMS.filter(({ hint }) => hint.test(text))) {
    for (const pattern of patterns) {
      eachMatch(pattern, text, (match) => {
        const password = match.at(-1)!;
        const start = match.indices!.at(-1)![0];
        const found = isPlaceholder(password) ? secretIn(PASSWORD, password) : [0, password.length];
        if (!found || TEMPLATE.test(match[0]) || accepts?.(password, text) === false) return;
        report({ start: start + found[0]!, end: start + found[1]!, kind: "password" });
      });
    }
  }
};
