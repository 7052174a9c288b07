import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { repository } from "../support/files.js";
import { programs } from "../support/programs.js";

const { chromium: executablePath } = await programs("chromium");

export const settings = readFileSync(join(repository, "test/pack/cases/data.yaml"), "utf8");

export function call(role, server, name, args, { id = "u-17", tenant = "acme" } = {}) {
  const environment = { server, session: `s-${id}` };
  return { subject: { id, roles: [role], tenant }, action: { name, arguments: args }, environment };
}

export function launch() {
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A signed-in tab. `faults` gathers errors, which include CSP violations, and requests to other origins. */
export async function signIn(browser, service, token, address, faults) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(15_000);
  // A test can then skip the wait for the next refresh.
  await page.clock.install();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    if (!request.url().startsWith(`${service.url}/`) || request.url().includes(token))
      faults.push(request.url());
  });
  await page.goto(`${service.url}/console#/${address}`);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.locator("nav").waitFor({ state: "attached" });
  return page;
}
