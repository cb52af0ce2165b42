-- One agent, whose events the editor's own loop reads from a queue. See :help seepient.
local approvals = require("seepient.approvals")
local buffers = require("seepient.buffers")
local library = require("seepient.library")
local windows = require("seepient.windows")

local M = { allow = approvals.allow, deny = approvals.deny }

local config = {}
local queue, poll, agent, run

local handlers = {
  [library.EVENT_TEXT] = function(event)
    windows.write(event.text)
  end,
  [library.EVENT_TOOL_CALL] = function(event)
    local path = vim.tbl_get(event.data, "arguments", "path")
    windows.write_line(("* %s %s"):format(event.data.name, type(path) == "string" and path or ""))
  end,
  [library.EVENT_TOOL_RESULT] = function(event)
    if not event.data.success then
      windows.write_line("  Failed: " .. event.text)
    end
  end,
  [library.EVENT_WARNING] = function(event)
    windows.write_line("Warning: " .. event.text)
  end,
  [library.EVENT_ERROR] = function(event)
    windows.write_line("Stopped: " .. event.text)
  end,
  [library.EVENT_DONE] = function()
    run = nil
    approvals.refresh()
    windows.write_line("")
  end,
  [library.EVENT_WITHDRAWN] = approvals.refresh,
  [library.REQUEST_APPROVAL] = approvals.add,
  [library.REQUEST_READ_FILE] = function(request)
    local answer = vim.json.encode(buffers.read(request.data.path))
    library.check("seepient_event_answer_json", request.handle, answer)
  end,
  [library.REQUEST_COMMIT_FILES] = function(request)
    buffers.commit(request.data.files)
    library.C.seepient_event_answer(request.handle, "")
  end,
}

local function handle(event)
  local C, handler = library.C, handlers[event.type]
  if event.type < library.REQUEST_TOOL then
    return handler and handler(event)
  elseif not handler then
    C.seepient_event_dispatch(event.handle, nil) -- fails it
  elseif C.seepient_event_is_open(event.handle) then
    local ok, problem = pcall(handler, event)
    if not ok then
      C.seepient_event_fail(event.handle, tostring(problem))
    end
  end
end

local watch

--- Takes one event a turn, so that keys get theirs. Text merges while it waits.
local function on_ready()
  if vim.fn.getcmdwintype() ~= "" then -- no other window or buffer can be changed from there
    vim.api.nvim_create_autocmd("CmdwinLeave", { once = true, callback = watch })
    return
  end
  watch()
  local event = library.next_event(queue, 0)
  if event then
    handle(event)
  end
end

--- libuv's callbacks may not touch buffers, and it would call again until the queue is empty.
function watch()
  poll:start("r", function()
    poll:stop()
    vim.schedule(on_ready)
  end)
end

--- Aborts the turn, and gives it a moment to write its audit rows.
local function on_exit()
  M.abort()
  while run do
    local event = library.next_event(queue, 2000)
    run = event and event.type ~= library.EVENT_DONE and run or nil
  end
end

local function open_queue()
  library.load(config.library or "libseepient.so.0")
  local C = library.C
  local made = C.seepient_queue_new()
  poll = assert(vim.uv.new_poll(C.seepient_queue_fd(made)))
  queue = made
  for type = 1, library.REQUEST_WEBHOOK do
    if not handlers[type] then
      C.seepient_queue_mute(queue, type)
    end
  end
  watch()
  vim.api.nvim_create_autocmd("VimLeavePre", { callback = on_exit })
end

local function new_agent()
  local defaults = { cwd = vim.fn.getcwd(), tools = { "read_file", "edit_file", "write_file" } }
  local fixed = { files = "host", approvalBroker = true }
  local options = library.options(vim.tbl_extend("force", defaults, config.options or {}, fixed))
  return library.make("seepient_agent", "seepient_create", options)
end

--- Tells the model what "this" means.
local function whereabouts(range)
  local name = vim.api.nvim_buf_get_name(0)
  if name == "" or vim.bo.buftype ~= "" then
    return ""
  end
  local lines = range and (", lines %d to %d"):format(range[1], range[2]) or ""
  return ("\n\n(I am in %s%s.)"):format(name, lines)
end

---@param given { library: string?, options: table? }? takes effect with the next conversation
function M.setup(given)
  config = given or {}
  for key in pairs(config) do
    if key ~= "library" and key ~= "options" then
      error(("setup() takes `library` and `options`, and not `%s`."):format(key), 0)
    end
  end
end

--- Starts a turn, or steers the one in progress.
---@param range integer[]? the first and last line that it is about
function M.ask(prompt, range)
  if prompt:find("\0", 1, true) then
    error("The prompt has a NUL byte. Remove it.", 0)
  end
  if not queue then
    open_queue()
  end
  agent = agent or new_agent()
  local message = prompt .. whereabouts(range)
  windows.show_transcript()
  if run then
    library.check("seepient_agent_steer", agent, message)
  else
    run = library.make("seepient_run", "seepient_agent_start", agent, message, queue, 0)
  end
  windows.write_line("> " .. prompt .. "\n")
end

function M.is_busy()
  return run ~= nil
end

function M.abort()
  if run then
    library.C.seepient_run_abort(run)
  end
end

function M.reset()
  if run then
    error("A turn is in progress. Wait, or use :SeepientAbort.", 0)
  elseif agent then
    library.C.seepient_agent_free(require("ffi").gc(agent, nil)) -- now, for its MCP servers
    agent = nil
    windows.write_line("---\n")
  end
end

return M
