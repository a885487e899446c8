import { pathToFileURL } from "node:url";

/** In a file of its own, which the build leaves to Node's loader: code that comes from bytecode has no `import()`. */
export const importModule = (file: string): Promise<unknown> => import(pathToFileURL(file).href);
