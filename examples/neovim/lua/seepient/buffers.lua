-- Serves the library's reads and commits from buffers. Nothing here writes to the disk.
local api = vim.api
local M = {}

--- The library's paths are absolute, with links followed.
local function find(path)
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    local is_file = api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].buftype == ""
    if is_file and vim.fn.resolve(api.nvim_buf_get_name(buffer)) == path then
      return buffer
    end
  end
end

--- A buffer's lines are UTF-8 with no endings, whatever its file has.
local function text_of(buffer)
  local text = table.concat(api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
  return text .. (text ~= "" and vim.bo[buffer].endofline and "\n" or "")
end

function M.read(path)
  local buffer = find(path)
  if not buffer then
    return vim.empty_dict() -- the library reads the disk
  end
  local text = text_of(buffer)
  if text:find("\0", 1, true) then
    error("The buffer is not text.", 0)
  end
  -- Unlike 'changedtick', a hash does not take a save for a change.
  return { content = text, version = vim.fn.sha256(text) }
end

--- Leaves out what the buffer's options put back when it is written.
local function lines_for(buffer, content)
  local options, old = vim.bo[buffer], text_of(buffer)
  if options.bomb then
    content = content:gsub("^\239\187\191", "")
  end
  if options.fileformat == "dos" or (old ~= "" and not old:find("\r\n", 1, true)) then
    content = content:gsub("\r\n", "\n")
  end
  return vim.split(content:gsub("\n$", ""), "\n", { plain = true })
end

local function can_hold(encoding, text)
  if encoding == "" or encoding:match("^utf") or encoding:match("^ucs%-4") then
    return true
  end
  return vim.iconv(vim.iconv(text, "utf-8", encoding) or "", encoding, "utf-8") == text
end

--- Why the change cannot be made, if it cannot. With no version, the library compared the disk.
local function objection(buffer, file)
  local options = vim.bo[buffer]
  local has_changed = options.modified
  if file.version then
    has_changed = vim.fn.sha256(text_of(buffer)) ~= file.version
  end
  if has_changed then
    return "was changed in the editor meanwhile. Read it again."
  elseif not file.content then
    return "cannot be deleted from the editor. Ask the user to."
  elseif options.readonly or not options.modifiable then
    return "is read-only in the editor."
  elseif not can_hold(options.fileencoding, file.content) then
    return ("is in %s, which lacks some of these characters."):format(options.fileencoding)
  end
end

local function end_undo_step(buffer)
  api.nvim_buf_call(buffer, function()
    vim.cmd("noautocmd let &l:undolevels = &l:undolevels")
  end)
end

--- Replaces only what differs, so that the cursor and marks around it stay.
local function replace(buffer, new)
  local old = api.nvim_buf_get_lines(buffer, 0, -1, true)
  local head, tail, most = 0, 0, math.min(#old, #new)
  while head < most and old[head + 1] == new[head + 1] do
    head = head + 1
  end
  while head + tail < most and old[#old - tail] == new[#new - tail] do
    tail = tail + 1
  end
  if head == #old and head == #new then
    return
  end
  -- Modelines are read again when a buffer is first shown or is reloaded.
  vim.bo[buffer].modeline = false
  vim.bo[buffer].buflisted = true
  end_undo_step(buffer)
  local lines = vim.list_slice(new, head + 1, #new - tail)
  api.nvim_buf_set_lines(buffer, head, #old - tail, true, lines)
  end_undo_step(buffer)
end

--- Changes all the files or, with an error, none.
function M.commit(files)
  local buffers = {}
  for i, file in ipairs(files) do
    buffers[i] = find(file.path) or vim.fn.bufadd(file.path)
    vim.fn.bufload(buffers[i])
    local reason = objection(buffers[i], file)
    if reason then
      error(file.path .. " " .. reason, 0)
    end
  end
  for i, file in ipairs(files) do
    replace(buffers[i], lines_for(buffers[i], file.content))
  end
end

return M
