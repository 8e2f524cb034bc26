/** A module hook that lets the conformance suite load on Node 20. It imports `fs.globSync`, which no scenario calls. */

import type { ResolveHook } from "node:module";

const PADDED = "data:text/javascript,export * from 'node:fs'; export const globSync = undefined;";

export const resolve: ResolveHook = (specifier, context, next) =>
  specifier === "fs" && context.parentURL?.endsWith("/conformance/dist/index.js")
    ? { url: PADDED, shortCircuit: true }
    : next(specifier, context);
