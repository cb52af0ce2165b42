-- Approvals wait in line, and the first is shown.
local library = require("seepient.library")
local windows = require("seepient.windows")
local M = {}

local waiting = {}

--- Drops those that need no answer any more, and shows the next.
function M.refresh()
  while waiting[1] and not library.C.seepient_event_is_open(waiting[1].handle) do
    windows.close(table.remove(waiting, 1).buffer or -1)
  end
  local first = waiting[1]
  if first and not first.buffer then
    local ok, shown = pcall(windows.show_approval, first.text, function()
      library.C.seepient_event_deny(first.handle, "The user closed the approval.")
      M.refresh()
    end)
    if ok then
      first.buffer = shown
    else
      library.C.seepient_event_deny(first.handle, "It could not be shown: " .. shown)
      return M.refresh()
    end
  end
end

function M.add(request)
  table.insert(waiting, request)
  M.refresh()
end

local function shown()
  return (waiting[1] or error("Nothing waits for an approval.", 0)).handle
end

function M.allow()
  local request = shown()
  if vim.fn.bufwinid(waiting[1].buffer) == -1 then
    error("The approval is not in view. Answer it from its tab page.", 0)
  end
  library.C.seepient_event_allow(request, library.SCOPE_ONCE)
  M.refresh()
end

function M.deny(reason)
  local request = shown()
  library.C.seepient_event_deny(request, reason ~= "" and reason or nil)
  M.refresh()
end

return M
