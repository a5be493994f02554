/** Input past one of these is refused, so that no rule file can exhaust Pi. */
export const LIMITS = {
  fileBytes: 5 * 1024 * 1024,
  rules: 5_000,
  patternLength: 10_000,
  nesting: 64,
} as const;
