import type { Failure } from "../../base/failure.ts";
import type { Position } from "../../base/position.ts";
import type { MatchFilter, Pattern } from "../regex/pattern.ts";
import type { ViewKind } from "./view.ts";

export type ReplyField = "text" | "thinking";

/** What a rule looks for in a reply: a pattern, or a passage repeated some number of times. */
export type Sought =
  | { readonly pattern: Pattern; readonly view: ViewKind; readonly counts?: MatchFilter }
  | { readonly pattern?: undefined; readonly repeats: number };

export interface TextHit extends Position {
  readonly match: string;
  readonly index: number;
  readonly certainAt: number;
  readonly settled: boolean;
}

/** One thing being watched for. The scanner fills in what it finds. */
export interface Watch {
  hit?: TextHit;
  failure?: Failure;
  stop(): void;
}
