import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "../support/files.js";
import { programs } from "../support/programs.js";

await programs("openssl");

/** A self-signed certificate for loopback, which is its own authority. */
export function makeCertificate() {
  const folder = tempFolder();
  const [certFile, keyFile] = ["cert.pem", "key.pem"].map((name) => join(folder, name));
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost";
  const names = ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"];
  execFileSync("openssl", [...flags.split(" "), ...names, "-out", certFile, "-keyout", keyFile], {
    stdio: "pipe",
  });
  return { certFile, keyFile, cert: readFileSync(certFile), key: readFileSync(keyFile) };
}
