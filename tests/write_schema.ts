/** `deno task schema`: regenerates `rules/schema.json` from the validator. */
import { jsonSchema } from "../lib/config/schema.ts";

await Deno.writeTextFile(
  new URL("../rules/schema.json", import.meta.url),
  JSON.stringify(jsonSchema(), null, 2) + "\n",
);
