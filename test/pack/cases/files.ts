import { decides, spellings } from "./case.js";

const read = (path) => ({ server: "files", name: "read_text_file", args: { path } });
const list = (path) => ({ server: "vault", name: "list", args: { path } });
const resource = (name) => ({ server: "vault", method: "resources/read", name });

export const fileCases = [
  ...spellings(
    {
      granted: [
        "/srv/reports/2026/Q3 (final) [v2].txt",
        "/srv/reports/100%.txt",
        "/srv/reports/a%20b.txt",
        "/srv/reports/..hidden",
        "/srv/reports/a..b/...",
        "/srv/reports/~$budget.xlsx",
        "/srv/reports/報告/😀.md",
        "/srv/reports/hr-open/a",
        "/srv/reports/hr/../a",
        "/../srv/private/../reports/a/",
        "//srv//reports//a",
      ],
      no_grant: [
        "/",
        "/srv",
        "/srv/reports/..",
        "/srv/reports-old/a.md",
        "/srv/reports/a/../../../etc/passwd",
        "/srv/Reports/a",
        "/srv/tenants/acme-2/a",
        "/srv/tenants/acme/../globex/a",
        "/srv/tenants/{tenant}/a",
        "/srv\uff0freports/a",
      ],
      too_sensitive: [
        "/srv/reports",
        "/srv/reports/hr",
        "/srv/reports/HR/pay.csv",
        "/srv/reports/./x/../hr//pay.csv",
        "/srv/reports/\uff48\uff52/pay.csv",
        "/srv/reports/h\u200cr/pay.csv",
        "/srv/reports/board/plan.md",
        "/srv/reports/re\u0301serve\u0301/a",
        "/srv/reports/R\u00c9SERV\u00c9/a",
        "/srv/tenants/acme/keys/a",
      ],
      invalid_target: [
        "",
        "./a",
        "~/a",
        " /srv/reports/a",
        "/srv/reports/.. ",
        "/srv/reports/.. /.",
        "/srv/reports/a\0/../../b",
        "/srv/reports/a\nb",
        "/srv/reports/\ud800",
        "/srv/reports/..\\private",
        "/srv/reports/%2e%2E/private",
        "/srv/reports/..%2fprivate",
        "file:///srv/reports/a",
        "C:/srv/reports/a",
      ],
    },
    read,
  ),
  ...spellings(
    { granted: [".", "/srv/reports"], no_grant: ["..", "../private"], too_sensitive: ["hr", "x/../hr/"] },
    list,
  ),
  decides("granted", "a relative path resolves against the root", {
    ...list("2026/./q3"),
    normalized: { path: "/srv/reports/2026/q3" },
  }),
  decides("granted", "each path of a list is normalized", {
    server: "files",
    name: "read_multiple_files",
    args: { paths: ["/srv/reports/a", "/srv/reports/x/../b"] },
    normalized: { paths: ["/srv/reports/a", "/srv/reports/b"] },
  }),
  decides("no_grant", "a tenant that is a path", { ...read("/srv/tenants/globex/a/b"), tenant: "globex/a" }),
  decides("no_grant", "a tenant of dots", { ...read("/srv/tenants/../a"), tenant: ".." }),
  ...spellings(
    {
      granted: ["file:///srv/reports/a%20b.txt", "FILE://localhost/srv/x/../reports/a", "notes://team/plan"],
      no_grant: [
        "file:///srv/private/a",
        "FILE:///srv/reports/../private/a",
        "file:///srv/reports/..%2fprivate",
      ],
      too_sensitive: ["file:///srv/reports/%68r/pay.csv", "file:///srv/reports/x/%2e%2e/HR/pay.csv"],
      unknown_tool: [
        "file:///srv/../etc/passwd",
        "file:///srv-old/a",
        "notes://team-2/a",
        "notes://other/../team",
      ],
      invalid_target: [
        "/srv/reports/a",
        "file://host/srv/reports/a",
        "notes://team/..%2Fb",
        "file:///srv/%ff",
      ],
      denied: ["notes://team/drafts/a", "notes://team/x/../%64rafts/a", "notes://team/drafts?all"],
    },
    resource,
  ),
];
