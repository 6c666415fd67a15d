-- Opens a project with a defect, waits for its diagnostic, applies the quick fix and sees it go.
-- Run by the server's tests, with the program's path in $CMAKELINT.

local TIMEOUT_MS = 60000

local function wait_for(what, condition)
  assert(vim.wait(TIMEOUT_MS, condition), "waited in vain for " .. what)
end

local function scenario()
  require("cmakelint").setup({ program = vim.env.CMAKELINT })
  vim.cmd("edit CMakeLists.txt")
  wait_for("a diagnostic", function()
    return #vim.diagnostic.get(0) > 0
  end)
  local diagnostic = vim.diagnostic.get(0)[1]
  vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
  vim.ui.select = function(actions, _, choose)
    choose(actions[1])
  end
  vim.lsp.buf.code_action()
  wait_for("the fix", function()
    return vim.bo.modified
  end)
  wait_for("the diagnostic to go", function()
    return #vim.diagnostic.get(0) == 0
  end)
  vim.cmd("write")
end

local passed, failure = pcall(scenario)
if not passed then
  io.stderr:write(failure .. "\n")
end
vim.cmd(passed and "qall" or "cquit")
