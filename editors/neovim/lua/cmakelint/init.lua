-- Runs one server for the whole session: it finds each file's project by itself.

local M = {}

local options = {
  program = "cmakelint",
  -- Arguments that fix the project's inputs, such as "--preset=hip".
  inputs = {},
  -- Arguments that choose the rules, such as "--select=distro".
  rules = {},
  -- Further fields of the client's configuration, such as `capabilities` or `on_attach`.
  client = {},
}

local client_id

local function command_line(subcommand)
  return vim.list_extend({ options.program, subcommand }, options.inputs)
end

local function running_client()
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  return client and not client.is_stopped(client) and client or nil
end

local function start()
  if vim.fn.executable(options.program) == 0 then
    local advice = "Install it, or pass its path as `program` to require('cmakelint').setup()."
    vim.notify_once(options.program .. " was not found. " .. advice, vim.log.levels.ERROR)
    return nil
  end
  local config = vim.tbl_extend("keep", options.client, {
    name = "cmakelint",
    cmd = vim.list_extend(command_line("lsp"), options.rules),
  })
  -- `vim.lsp.start` came with Neovim 0.8.
  if not vim.lsp.start then
    return vim.lsp.start_client(config)
  end
  return vim.lsp.start(config, { attach = false })
end

local function apply(kind)
  local context = { only = { kind }, diagnostics = {} }
  local takes_options = vim.fn.has("nvim-0.8") == 1
  vim.lsp.buf.code_action(takes_options and { context = context, apply = true } or context)
end

function M.setup(overrides)
  options = vim.tbl_extend("force", options, overrides or {})
end

function M.attach(buffer)
  if vim.bo[buffer].buftype ~= "" or vim.api.nvim_buf_get_name(buffer) == "" then
    return
  end
  if not running_client() then
    client_id = start()
  end
  if client_id then
    vim.lsp.buf_attach_client(buffer, client_id)
  end
end

function M.restart()
  local client = running_client()
  if client then
    client.stop(client, true)
    vim.wait(1000, function()
      return vim.lsp.get_client_by_id(client.id) == nil
    end)
  end
  client_id = nil
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "cmake" then
      M.attach(buffer)
    end
  end
end

function M.fix_all()
  apply("source.fixAll")
end

function M.generate()
  apply("source.generatePackaging")
end

function M.show_graph()
  local lines = vim.fn.systemlist(command_line("graph"))
  vim.cmd("new")
  vim.bo.buftype = "nofile"
  vim.bo.bufhidden = "wipe"
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  vim.bo.modifiable = false
end

return M
