// Every address here is a string to decide on. Nothing connects to it.
import { decides, spellings } from "./case.js";

const fetchAs = (role) => (url) => ({ server: "web", name: "fetch", args: { url }, roles: [role] });

const INWARD_HOSTS =
  `localhost localhost. LOCALHOST a.localhost localhost.localdomain ⓛocalhost 127.0.0.1 127.1
  127.0.0.1. 2130706433 0x7f000001 0177.0.0.1 ①②⑦.0.0.1 127。0。0。1 %31%32%37.0.0.1 0 0.0.0.0 10.0.0.8 172.16.0.1
  192.168.1.1 100.64.0.1 169.254.169.254 198.18.0.1 224.0.0.1 255.255.255.255 [::] [::1] [0:0:0:0:0:0:0:1]
  [::ffff:7f00:1] [::ffff:10.0.0.8] [::7f00:1] [64:ff9b::7f00:1] [2002:7f00:1::] [fe80::1] [fec0::1] [fd00::1]
  intranet printer.local db.internal router.home.arpa`.split(/\s+/);

export const urlCases = [
  ...spellings(
    {
      granted: [
        "https://api.example.com",
        "HTTPS://API.EXAMPLE.COM:443/A",
        "https://api.example.com./",
        "https://api.example.com/?next=http://10.0.0.8/#@example.net",
        "https://a.b.docs.example.org/é",
      ],
      destination_denied: [
        "https://api.example.com:8443/",
        "http://api.example.com:443/",
        "https://x.api.example.com/",
        "https://docs.example.org/",
        "https://evildocs.example.org/",
        "https://example.net/.docs.example.org",
        "https://example.net#.docs.example.org",
        "https://example.net\\@api.example.com/",
        "https://api.example.com:443@example.net/",
        "https://user:word@api.example.com/",
        "https://\u0430pi.example.com/",
        "wss://api.example.com/",
        "ftp://api.example.com/",
        "blob:https://api.example.com/1",
        "data:text/plain,hello",
      ],
      invalid_target: [
        "",
        "api.example.com/",
        "//api.example.com/",
        "https://",
        "https://.docs.example.org/",
        "https://api.example.com../",
        "https://a;b.docs.example.org/",
        "https://api.example.com:99999/",
      ],
    },
    fetchAs("analyst"),
  ),
  decides("granted", "the tool gets the URL that was decided on", {
    ...fetchAs("analyst")(" https://API.example.com.\\@example.net/a/../b\t"),
    normalized: { url: "https://api.example.com/@example.net/b" },
  }),
  ...spellings(
    {
      granted: [
        "https://example.net/",
        "https://8.8.8.8/",
        "https://[2606:4700::1]/",
        "http://10.1.2.3:8080/",
      ],
      destination_denied: [
        ...INWARD_HOSTS.map((host) => `https://${host}/`),
        "https://example.net:22/",
        "http://10.1.2.3/",
      ],
    },
    fetchAs("researcher"),
  ),
];
