import { type Content, h, literal, tag } from "./dom.js";
import { field, form, input } from "./parts/controls.js";
import { callout } from "./parts/layout.js";

export function brand(): Content {
  return tag("div.brand", h("img", { src: "/console/mark.svg", alt: "" }), "Octroi");
}

export function signInPage(
  cause: string | undefined,
  company: string | undefined,
  signIn: (secret: string) => void,
): Content {
  const secret = input("token", "", {
    type: "password",
    required: true,
    pattern: String.raw`\s*[!-~][ -~]*\s*`,
  });
  return tag(
    "main.sign-in",
    brand(),
    form(
      "card.stack",
      ({ token }) => signIn(token!.trim()),
      tag("h1", "Sign in"),
      cause && callout("error", "You are not signed in.", cause),
      company && h("a.button.primary", { href: company }, "Sign in with your company account"),
      field("Token", secret, "Its role decides what you can see. It is kept in this tab only."),
      company ? tag("button", "Sign in with the token") : tag("button.primary", "Sign in"),
    ),
    tag("p.faint", "An admin makes one with ", literal("octroi token create"), "."),
  );
}
