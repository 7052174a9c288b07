import { join } from "node:path";
import { addProfile, placeholderRole } from "../../../authoring/profiles.js";
import { print, printWarnings } from "../../output.js";

export async function addToPolicy(profile: string, folder: string, roles?: string[]): Promise<void> {
  const { server, serverFolder, edited, widened } = await addProfile(profile, folder, roles);
  printWarnings(
    widened.map(
      (id) =>
        `the grant ${JSON.stringify(id)} names a capability of ${server}, so it now covers that server too`,
    ),
  );
  print({}, undefined, () => [
    `Added the server ${server}. Its manifest and cases are in ${join(folder, serverFolder)}.`,
    `Its example rules are in ${edited.map((file) => join(folder, file)).join(" and ")}.`,
    roles
      ? `Their grants go to ${roles.join(", ")}.`
      : `Their grants go to nobody, since you gave no --role. To give them, replace ${placeholderRole(profile)} with a role, there and in the cases.`,
    `Put your own places and approvers in the rules and the cases, then run \`octroi policy test ${folder}\`.`,
  ]);
}
