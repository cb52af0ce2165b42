-- Only the commands: the library is not loaded until one of them is used.
local function command(name, options, action)
  vim.api.nvim_create_user_command(name, function(given)
    local ok, problem = pcall(action, require("seepient"), given)
    if not ok then
      vim.notify("seepient: " .. problem, vim.log.levels.ERROR)
    end
  end, options)
end

command("Seepient", { nargs = "+", range = true, desc = "Ask the agent" }, function(seepient, given)
  seepient.ask(given.args, given.range > 0 and { given.line1, given.line2 } or nil)
end)

command("SeepientAllow", { desc = "Allow the action that is shown" }, function(seepient)
  seepient.allow()
end)

command("SeepientDeny", { nargs = "*", desc = "Deny it, and say why" }, function(seepient, given)
  seepient.deny(given.args)
end)

command("SeepientAbort", { desc = "Stop the turn" }, function(seepient)
  seepient.abort()
end)

command("SeepientReset", { desc = "Start a new conversation" }, function(seepient)
  seepient.reset()
end)
