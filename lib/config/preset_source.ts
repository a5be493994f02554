/** The `source` of a preset's rules. It is apart from `presets.ts`, so that naming a preset does not load them all. */
export const presetSource = (name: string): string => `preset ${name}`;
