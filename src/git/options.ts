export interface GitOptions {
  /** Default: the process's working directory. Every other path is relative to it. */
  cwd?: string;
  /** Judge only the changes under these. */
  paths?: readonly string[];
  /** Compare with the merge base of this and head. */
  base?: string;
  /** Compare with `base` itself, for callers that have already found the right commit. */
  exactBase?: boolean;
  /** Default: the working tree. */
  head?: string;
  staged?: boolean;
  /** Compare two folders, with no Git: this one and `cwd`. */
  baseDir?: string;
  /** Also report standing faults. */
  all?: boolean;
}
