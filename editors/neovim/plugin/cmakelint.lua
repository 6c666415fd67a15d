-- Attaches the server to CMake buffers, and defines the commands.

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("cmakelint", {}),
  pattern = "cmake",
  callback = function(event)
    require("cmakelint").attach(event.buf)
  end,
})

for name, command in pairs({
  CMakelintFixAll = { action = "fix_all", desc = "Apply every safe fix" },
  CMakelintGenerate = { action = "generate", desc = "Write the missing packaging" },
  CMakelintGraph = { action = "show_graph", desc = "Show the target graph" },
  CMakelintRestart = { action = "restart", desc = "Start the server again" },
}) do
  vim.api.nvim_create_user_command(name, function()
    require("cmakelint")[command.action]()
  end, { desc = command.desc })
end
