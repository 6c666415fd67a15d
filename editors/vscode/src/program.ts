/** Finds and runs the `cmakelint` program. */

import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";

const FILE_NAME = process.platform === "win32" ? "cmakelint.exe" : "cmakelint";
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Runs the program without a shell, and returns what it printed. */
export async function run(program: string, args: string[], cwd?: string): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, maxBuffer: MAX_OUTPUT_BYTES });
  return stdout;
}

/** Where to look for the program. A relative path could lead into the workspace, so none is tried. */
export function candidates(configured: string, searchPath: string, home: string): string[] {
  const directories = [
    ...searchPath.split(path.delimiter),
    path.join(home, ".cargo", "bin"),
    path.join(home, ".local", "bin"),
  ];
  const files = configured
    ? [configured.replace(/^~(?=[/\\])/, () => home)]
    : directories.map((directory) => path.join(directory, FILE_NAME));
  return files.filter((file) => path.isAbsolute(file));
}

/** The first candidate that has a language server: a style checker on PyPI bears the same name. */
export async function firstServer(files: string[]): Promise<string | undefined> {
  for (const file of files) {
    const help = await run(file, ["lsp", "--help"]).catch(() => "");
    if (/language server/i.test(help)) {
      return file;
    }
  }
  return undefined;
}
