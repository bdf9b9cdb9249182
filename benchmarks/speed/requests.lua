-- Sends the requests of a file in turn, one a line: METHOD, path and body, parted by tabs.
-- Arguments: the file, the number of threads, the requests that belong together,
-- 1 to stop after one pass, and a pause in milliseconds.
local ffi = require("ffi")
ffi.cdef("typedef struct { long s, us; } moment; int gettimeofday(moment *, void *);")
local function now()
  local moment = ffi.new("moment")
  ffi.C.gettimeofday(moment, nil)
  return tonumber(moment.s) + tonumber(moment.us) / 1e6
end

local threads = {}
function setup(thread)
  thread:set("number", #threads)
  threads[#threads + 1] = thread
end

local requests, sent = {}, 0
function init(args)
  local n_threads, together, line_number = tonumber(args[2]), tonumber(args[3]), 0
  local headers = { Authorization = "Bearer test-key", ["Content-Type"] = "application/json" }
  for line in io.lines(args[1]) do
    if math.floor(line_number / together) % n_threads == number then
      local method, path, body = line:match("([^\t]*)\t([^\t]*)\t(.*)")
      requests[#requests + 1] = wrk.format(method, path, headers, body ~= "" and body or nil)
    end
    line_number = line_number + 1
  end
  -- wrk takes one request from its first thread to inspect, and does not send it.
  if number == 0 then sent = -1 end
  if args[4] == "1" then
    local answered, started = 0, now()
    response = function()
      answered = answered + 1
      if answered == #requests then
        pass_rate = answered / (now() - started)
        wrk.thread:stop()
      end
    end
  end
  if args[5] ~= "0" then
    delay = function() return tonumber(args[5]) end
  end
end

function request()
  sent = sent + 1
  return requests[(sent - 1) % #requests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("RESULT %f %f %f %d\n",
    threads[1]:get("pass_rate") or summary.requests / summary.duration * 1e6,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
