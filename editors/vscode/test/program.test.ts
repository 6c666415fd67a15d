import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { test } from "node:test";
import { candidates, firstServer } from "../src/program";

void test("relative entries of PATH are not searched", () => {
  assert.deepEqual(candidates("", ".::bin:/usr/bin", "/home/me"), [
    "/usr/bin/cmakelint",
    "/home/me/.cargo/bin/cmakelint",
    "/home/me/.local/bin/cmakelint",
  ]);
});

void test("a configured path is the only candidate, and must be absolute", () => {
  assert.deepEqual(candidates("~/lint", "/usr/bin", "/home/me"), ["/home/me/lint"]);
  assert.deepEqual(candidates("./lint", "/usr/bin", "/home/me"), []);
});

void test("a missing file and a namesake without a server are passed over", async (context) => {
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "cmakelint-"));
  context.after(() => {
    fs.rmSync(directory, { recursive: true });
  });
  const printing = (name: string, text: string) => {
    const file = path.join(directory, name);
    fs.writeFileSync(file, `#!/bin/sh\necho '${text}'\n`, { mode: 0o755 });
    return file;
  };
  const others = [path.join(directory, "missing"), printing("namesake", "Ignoring file: lsp")];
  const server = printing("server", "Run the language server");
  assert.equal(await firstServer(others), undefined);
  assert.equal(await firstServer([...others, server]), server);
});
