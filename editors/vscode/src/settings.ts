/** Turns the extension's settings into a program and its arguments. */

import * as os from "node:os";
import * as vscode from "vscode";
import { candidates, firstServer } from "./program";

export const SECTION = "cmakelint";

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

/** The arguments that fix the project's inputs. */
export function inputArguments(): string[] {
  const preset = settings().get<string>("preset", "");
  const defines = Object.entries(settings().get<Record<string, string>>("defines", {}));
  return [
    ...(preset ? [`--preset=${preset}`] : []),
    ...defines.map(([name, value]) => `-D${name}=${value}`),
  ];
}

/** The arguments that choose the rules. */
export function ruleArguments(): string[] {
  return ["select", "ignore"].flatMap((key) =>
    settings()
      .get<string[]>(key, [])
      .map((rule) => `--${key}=${rule}`),
  );
}

/** Finds the program, or tells the user how to get it. */
export async function findProgram(): Promise<string | undefined> {
  // `restrictedConfigurations` in the manifest hides an untrusted workspace's value.
  const configured = settings().get<string>("path", "");
  const program = await firstServer(candidates(configured, process.env.PATH ?? "", os.homedir()));
  if (!program) {
    void explainAbsence(configured !== "");
  }
  return program;
}

async function explainAbsence(configured: boolean): Promise<void> {
  const message = configured
    ? "The setting cmakelint.path is not the absolute path of a cmakelint with a language server."
    : "cmakelint was not found. Run `cargo install --locked --path .` in a checkout of it, " +
      "or set cmakelint.path.";
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.path`);
  }
}
