/** A JSONC text, its value, and the way from a path in the value back to a place in the text. */
import {
  findNodeAtOffset,
  getNodePath,
  getNodeValue,
  type Node,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import { LIMITS } from "../matcher/limits.ts";
import { error, type JsonPath, type Problem, warning } from "./diagnostics.ts";

/** The text cannot be read as JSON at all. */
export class SyntaxFault extends Error {
  readonly offset: number;
  readonly length: number;

  constructor(message: string, offset: number, length: number) {
    super(message);
    this.offset = offset;
    this.length = length;
  }
}

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };
const MOST_PROBLEMS = 1000;

/** These spoil one string and leave the rest of the file readable. */
const STRING_FAULTS: Readonly<Record<string, string>> = {
  InvalidEscapeCharacter: "a backslash here starts no JSON escape; double it, as in `\\\\d`",
  InvalidUnicode: "`\\u` needs four hex digits in JSON; double the backslash to pass it to the regex",
  InvalidCharacter: "this string holds a raw tab or control character; write it as an escape, such as `\\t`",
};

const SYNTAX_FAULTS: Readonly<Record<string, string>> = {
  PropertyNameExpected: "a field name in double quotes is expected here",
  ValueExpected: "a value is expected here",
  ColonExpected: "a `:` is missing before this",
  CommaExpected: "a `,` is missing before this",
  CloseBraceExpected: "a closing `}` is missing",
  CloseBracketExpected: "a closing `]` is missing",
  EndOfFileExpected: "there is more text after the end of the JSON; put all rules in one list",
  UnexpectedEndOfComment: "this comment is never closed; add `*/`",
  UnexpectedEndOfString: 'this string is not closed on its line; add `"`, and write a line break as `\\n`',
  UnexpectedEndOfNumber: "this number is incomplete",
};

function describeSymbol(token: string): string {
  if (token.includes("\0")) return "the file holds NUL bytes, as UTF-16 does; save it as UTF-8";
  if (/^['“”‘’]/.test(token)) return `JSON needs straight double quotes; replace ${token[0]} with "`;
  if (token.startsWith("#")) return "a comment starts with `//`, not `#`";
  if (/^(?:<{7}|={7}|>{7})/.test(token)) return "this is a merge conflict marker; resolve the conflict";
  const [odd] = token.match(/^[^ -~]/u) ?? [];
  if (!odd) {
    return `\`${token.slice(0, 40)}\` is not JSON; text needs double quotes, and true, false and null are lower case`;
  }
  const code = `U+${odd.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  const plain = odd.normalize("NFKC");
  const remedy = plain === odd ? "remove it" : `replace it with a plain ${plain === " " ? "space" : `\`${plain}\``}`;
  return `the character ${code} cannot stand outside a string; ${remedy}`;
}

export class JsonDocument {
  readonly text: string;
  readonly root: Node | undefined;
  /** Undefined when the text holds nothing but space and comments. */
  readonly value: unknown;
  readonly problems: Problem[] = [];

  /** @throws {SyntaxFault} */
  constructor(text: string) {
    this.text = text;
    const stringFaults: { offset: number; message: string }[] = [];
    const keys: Set<string>[] = [];
    // Checked in a pass of its own, because building the tree recurses and goes on past errors.
    const enter = (offset: number): void => {
      if (keys.push(new Set()) <= LIMITS.nesting) return;
      throw new SyntaxFault(`the JSON is nested more than ${LIMITS.nesting} deep, which is the limit`, offset, 1);
    };
    const leave = (): void => void keys.pop();
    visit(text, {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty: (key, _offset, _length, _line, _column, path) => {
        const seen = keys.at(-1)!;
        if (seen.has(key) && this.problems.length < MOST_PROBLEMS) {
          const message = `duplicate key \`${key}\`: only this last one counts; remove or merge the earlier one`;
          this.problems.push({ ...warning([...path(), key], message), atKey: true });
        }
        seen.add(key);
      },
      onError: (code, offset, length) => {
        const name = printParseErrorCode(code);
        if (name in STRING_FAULTS && stringFaults.length < MOST_PROBLEMS) {
          return void stringFaults.push({ offset, message: STRING_FAULTS[name] });
        }
        const message = SYNTAX_FAULTS[name] ?? STRING_FAULTS[name] ??
          describeSymbol(text.slice(offset, offset + length));
        throw new SyntaxFault(message, offset, length);
      },
    }, OPTIONS);

    this.root = parseTree(text, [], OPTIONS);
    this.value = this.root && getNodeValue(this.root);
    for (const { offset, message } of stringFaults) {
      this.problems.push(error(getNodePath(findNodeAtOffset(this.root!, offset)!), message));
    }
  }

  /** The node at the path, or at as much of the path as exists. Of duplicate keys the last counts. */
  nodeAt(path: JsonPath): { node: Node | undefined; exists: boolean } {
    let node = this.root;
    for (const step of path) {
      const child = node?.type === "object"
        ? node.children!.findLast(({ children }) => children![0].value === step)?.children![1]
        : node?.children?.[step as number];
      if (!child) return { node, exists: false };
      node = child;
    }
    return { node, exists: node !== undefined };
  }

  spanOf({ path, atKey }: Pick<Problem, "path" | "atKey">): { offset: number; length: number } {
    const { node, exists } = this.nodeAt(path);
    const shown = atKey && exists && node!.parent?.type === "property" ? node!.parent.children![0] : node;
    return { offset: shown?.offset ?? 0, length: !shown || shown.children ? 1 : shown.length };
  }
}
