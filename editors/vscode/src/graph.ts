/** Draws the target graph in a panel. */

import { instance } from "@viz-js/viz";
import * as vscode from "vscode";
import { run } from "./program";
import { findProgram, inputArguments } from "./settings";

export async function showGraph(): Promise<void> {
  const folder = await chooseFolder();
  const program = folder && (await findProgram());
  if (!program) {
    return;
  }
  const dot = await run(program, ["graph", "--format=dot", ...inputArguments()], folder.uri.fsPath);
  const svg = (await instance()).renderString(dot, { format: "svg" });
  const title = `Targets of ${folder.name}`;
  const panel = vscode.window.createWebviewPanel(
    "cmakelint.graph",
    title,
    vscode.ViewColumn.Beside,
  );
  // As an image, nothing that the project wrote can become part of the page.
  panel.webview.html = `<!DOCTYPE html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:">
<img alt="The target graph" src="data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}">`;
}

async function chooseFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    throw new Error("Open a project's folder to see its targets.");
  }
  const active = vscode.window.activeTextEditor?.document.uri;
  return (
    (active && vscode.workspace.getWorkspaceFolder(active)) ??
    (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick())
  );
}
