// Generates a typed client from schema.graphql with graphql-codegen, compiles it, and uses it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { codegen } from "@graphql-codegen/core";
import * as types from "@graphql-codegen/typescript";
import * as sdk from "@graphql-codegen/typescript-generic-sdk";
import * as operations from "@graphql-codegen/typescript-operations";
import { parse } from "graphql";
import { here, serve } from "./support.js";

const documents = `
  mutation Begin($name: String!, $animals: [AnimalInput!]!, $stable: ID!) {
    stableCreate(input: { name: $name }) { userErrors { code } }
    animalsAdd(input: { stable: $stable, animals: $animals }) { animals { id } }
  }
  mutation Breed($input: BirthRecordInput!) {
    birthRecord(input: $input) { birth { offspring { species { name } sire { sex } } } userErrors { code } }
  }`;

const program = `
  import { getSdk, Sex } from "./sdk.mjs";

  export async function story(url: string): Promise<(string | undefined)[]> {
    const client = getSdk(async <R, V>(query: string, variables?: V): Promise<R> => {
      const headers = { "content-type": "application/json" };
      const response = await fetch(url, { method: "POST", headers, body: JSON.stringify({ query, variables }) });
      return (await response.json()).data;
    });
    const animals = [
      { species: "Slime", sex: Sex.Male, level: 10 },
      { species: "Dracky", sex: Sex.Female, level: 10 },
    ];
    const [base, mate] = (await client.Begin({ name: "farm", stable: "farm", animals })).animalsAdd.animals;
    const input = { base: base.id, mate: mate.id };
    const child = (await client.Breed({ input })).birthRecord.birth?.offspring[0];
    // @ts-expect-error The types know what was not asked for.
    child?.level;
    return [child?.species.name, child?.sire?.sex, (await client.Breed({ input })).birthRecord.userErrors[0].code];
  }`;

test("a client generated from schema.graphql compiles and works", async (t) => {
  const folder = mkdtempSync(join(here, "node_modules/.client-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const generated = await codegen({
    filename: "sdk.ts",
    schema: parse(readFileSync(join(here, "../schema.graphql"), "utf8")),
    documents: [{ document: parse(documents) }],
    config: { documentMode: "string", strictScalars: true },
    plugins: [{ types: {} }, { operations: {} }, { sdk: {} }],
    pluginMap: { types, operations, sdk },
  });
  writeFileSync(join(folder, "sdk.mts"), generated);
  writeFileSync(join(folder, "story.mts"), program);
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [] };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["sdk.mts", "story.mts"] }));
  execFileSync(join(here, "node_modules/.bin/tsc"), ["--project", folder], { stdio: "inherit" });

  const { story } = await import(pathToFileURL(join(folder, "story.mjs")).href);
  assert.deepEqual(await story(`${(await serve(t)).address}/graphql`), ["WingSlime", "MALE", "CANNOT_BREED"]);
});
