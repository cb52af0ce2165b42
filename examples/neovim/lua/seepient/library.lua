-- The part of <seepient/seepient.h> that the plug-in uses. It has no callback, so the library's
-- threads never enter Lua.
local ffi = require("ffi")

ffi.cdef([[
  typedef struct seepient_agent seepient_agent;
  typedef struct seepient_error seepient_error;
  typedef struct seepient_event seepient_event;
  typedef struct seepient_options seepient_options;
  typedef struct seepient_queue seepient_queue;
  typedef struct seepient_run seepient_run;

  const char *seepient_error_message(const seepient_error *);
  void seepient_error_free(seepient_error *);

  seepient_options *seepient_options_new(void);
  int32_t seepient_options_set_json(seepient_options *, const char *, seepient_error **);
  void seepient_options_free(seepient_options *);

  int32_t seepient_create(const seepient_options *, seepient_agent **, seepient_error **);
  int32_t seepient_agent_start(seepient_agent *, const char *, seepient_queue *, uint64_t,
                               seepient_run **, seepient_error **);
  int32_t seepient_agent_steer(seepient_agent *, const char *, seepient_error **);
  void seepient_agent_free(seepient_agent *);
  void seepient_run_abort(seepient_run *);
  void seepient_run_free(seepient_run *);

  seepient_queue *seepient_queue_new(void);
  void seepient_queue_mute(seepient_queue *, int32_t);
  int32_t seepient_queue_fd(seepient_queue *);
  seepient_event *seepient_queue_next(seepient_queue *, int32_t);

  int32_t seepient_event_get_type(const seepient_event *);
  const char *seepient_event_text(const seepient_event *);
  size_t seepient_event_text_length(const seepient_event *);
  const char *seepient_event_json(const seepient_event *);
  bool seepient_event_is_open(const seepient_event *);
  int32_t seepient_event_answer(seepient_event *, const char *);
  int32_t seepient_event_answer_json(seepient_event *, const char *, seepient_error **);
  int32_t seepient_event_allow(seepient_event *, int32_t);
  int32_t seepient_event_deny(seepient_event *, const char *);
  int32_t seepient_event_fail(seepient_event *, const char *);
  void seepient_event_dispatch(seepient_event *, const seepient_options *);
  void seepient_event_free(seepient_event *);
]])

local M = {
  EVENT_TEXT = 1,
  EVENT_TOOL_CALL = 5,
  EVENT_TOOL_RESULT = 6,
  EVENT_WITHDRAWN = 8,
  EVENT_ERROR = 9,
  EVENT_DONE = 10,
  EVENT_WARNING = 13,
  REQUEST_TOOL = 32,
  REQUEST_APPROVAL = 34,
  REQUEST_READ_FILE = 37,
  REQUEST_COMMIT_FILES = 38,
  REQUEST_WEBHOOK = 39,
  SCOPE_ONCE = 0,
}

--- Makes M.C the library's functions.
function M.load(path)
  local ok, loaded = pcall(ffi.load, path)
  if not ok then
    error(("%s. Install libseepient, or give setup() its path as `library`."):format(loaded), 0)
  end
  M.C = loaded
end

--- Calls a function whose last argument is an error, and raises that.
function M.check(name, ...)
  local arguments, failure = { ... }, ffi.new("seepient_error *[1]")
  table.insert(arguments, failure)
  if M.C[name](unpack(arguments)) ~= 0 then
    local message = ffi.string(M.C.seepient_error_message(failure[0]))
    M.C.seepient_error_free(failure[0])
    error(message, 0)
  end
end

--- The same for one that makes a handle of this type, which the collector frees.
function M.make(type, name, ...)
  local arguments, made = { ... }, ffi.new(type .. " *[1]")
  table.insert(arguments, made)
  M.check(name, unpack(arguments))
  return ffi.gc(made[0], M.C[type .. "_free"])
end

function M.options(values)
  local options = ffi.gc(M.C.seepient_options_new(), M.C.seepient_options_free)
  M.check("seepient_options_set_json", options, vim.json.encode(values))
  return options
end

--- The next event as a table, or nil.
function M.next_event(queue, timeout_ms)
  local C = M.C
  local event = C.seepient_queue_next(queue, timeout_ms)
  if event == nil then
    return nil
  end
  local json = ffi.string(C.seepient_event_json(event))
  return {
    handle = ffi.gc(event, C.seepient_event_free),
    type = C.seepient_event_get_type(event),
    text = ffi.string(C.seepient_event_text(event), C.seepient_event_text_length(event)),
    data = vim.json.decode(json, { luanil = { object = true } }),
  }
end

return M
