/** Why a source was not fetched. */
export interface Unfetched {
  reason: string;
  remedy: string;
  /** Differs where the source does. */
  key: string;
  /** Another run may do better, as after a network fault. */
  passing?: boolean;
  /** The repository answered, and says that there is no such thing. Its applier will be told the same. */
  isMissing?: boolean;
}

export type Fetched<T> =
  | { value: T; /** Equal where the content is. */ id: string; gap?: undefined }
  | { value?: undefined; id?: undefined; gap: Unfetched };

/** The repository says that it does not have what was asked for. */
export class Missing extends Error {}

export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly challenge: string | undefined,
  ) {
    super(`the server answered ${status}`);
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is HttpError =>
  error instanceof HttpError && statuses.includes(error.status);

export interface Download {
  bytes: Buffer;
  /** What was asked for can never mean other content, so no later run needs to ask. */
  isPinned: boolean;
  /** What the source calls it: a commit, or a manifest's digest. */
  revision?: string;
}
