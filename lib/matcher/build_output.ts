const FOLDERS = new Set(
  ("node_modules dist build out target obj coverage htmlcov _build __pycache__ .pytest_cache .mypy_cache .ruff_cache " +
    ".tox .venv venv .next .nuxt .svelte-kit .turbo .cache .parcel-cache .gradle .nyc_output").split(" "),
);

/** Whether a path from the project's root is, by its name, something that a build makes again. */
export function isBuildOutput(path: string): boolean {
  return /\.py[co]$|\.tsbuildinfo$|\.DS_Store$/.test(path) ||
    path.split("/").some((name) => FOLDERS.has(name) || name.endsWith(".egg-info"));
}
