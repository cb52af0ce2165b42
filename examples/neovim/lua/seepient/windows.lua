-- The transcript and the approval. Text gets into them only as a buffer's lines, never as a command,
-- and neither takes the focus, so that what you are typing cannot answer anything.
local api = vim.api
local M = {}

local function scratch(name, filetype)
  local buffer = api.nvim_create_buf(false, true) -- a scratch buffer has 'nomodeline'
  api.nvim_buf_set_name(buffer, "seepient://" .. name)
  vim.bo[buffer].filetype = filetype
  vim.bo[buffer].undolevels = -1
  return buffer
end

local function append(buffer, text)
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_text(buffer, -1, -1, -1, -1, vim.split(text, "\n", { plain = true }))
  vim.bo[buffer].modifiable = false
end

local transcript = -1

local function transcript_buffer()
  if not api.nvim_buf_is_loaded(transcript) then
    M.close(transcript)
    transcript = scratch("chat", "markdown")
  end
  return transcript
end

function M.show_transcript()
  if vim.fn.bufwinid(transcript_buffer()) == -1 then
    local place = { split = "right", win = -1, style = "minimal" }
    local window = api.nvim_open_win(transcript, false, place)
    vim.wo[window][0].wrap = true
    vim.wo[window][0].linebreak = true
  end
end

--- A window follows the text while its cursor is on the last line.
function M.write(text)
  local buffer = transcript_buffer()
  local last = api.nvim_buf_line_count(buffer)
  append(buffer, text)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    if api.nvim_win_get_cursor(window)[1] >= last then
      api.nvim_win_set_cursor(window, { api.nvim_buf_line_count(buffer), vim.v.maxcol })
    end
  end
end

function M.write_line(text)
  local is_fresh = api.nvim_buf_get_lines(transcript_buffer(), -2, -1, true)[1] == ""
  M.write((is_fresh and "" or "\n") .. text .. "\n")
end

--- A window of its own, so that a model cannot pass its words off as the effect.
function M.show_approval(text, on_close)
  local buffer = scratch("approval", "diff")
  vim.bo[buffer].bufhidden = "wipe"
  append(buffer, vim.trim(text))
  local height = math.min(api.nvim_buf_line_count(buffer) + 2, math.floor(vim.o.lines / 2))
  local place = { split = "below", win = -1, height = height, style = "minimal" }
  local ok, window = pcall(api.nvim_open_win, buffer, false, place)
  if not ok then
    M.close(buffer)
    error(window, 0)
  end
  vim.wo[window][0].wrap = true
  vim.wo[window][0].winbar = ":SeepientAllow or :SeepientDeny [why]%=%L lines"
  api.nvim_create_autocmd("BufWipeout", { buffer = buffer, callback = vim.schedule_wrap(on_close) })
  return buffer
end

function M.close(buffer)
  if api.nvim_buf_is_valid(buffer) then
    api.nvim_buf_delete(buffer, { force = true })
  end
end

return M
