/** Keeps the language server running with the current settings. */

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { showGraph } from "./graph";
import { findProgram, inputArguments, ruleArguments, SECTION } from "./settings";

const documentSelector = [
  { scheme: "file", language: "cmake" },
  { scheme: "file", pattern: "**/*.pc.in" },
];

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("cmakelint");
  // Restarts take turns, so that quick changes of the settings leave one server.
  let restarts = Promise.resolve();
  const restart = () =>
    (restarts = restarts
      .then(deactivate)
      .then(() => start(output))
      .catch((error: unknown) => {
        output.appendLine(String(error));
      }));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("cmakelint.restart", restart),
    vscode.commands.registerCommand("cmakelint.showGraph", showGraph),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration(SECTION)) {
        await restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) {
    await stopping.dispose();
  }
}

async function start(outputChannel: vscode.OutputChannel): Promise<void> {
  const command = await findProgram();
  if (command) {
    const server = { command, args: ["lsp", ...inputArguments(), ...ruleArguments()] };
    client = new LanguageClient(SECTION, "cmakelint", server, { documentSelector, outputChannel });
    await client.start();
  }
}
