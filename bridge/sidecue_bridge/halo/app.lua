-- Sidecue on Halo. It sends sound, stills and presses, and draws what the host says.
-- glasses.py is the other end. Left alone, it stops capturing and says so.
local data = require('data.min')

local SCREEN, ALONE_SCREEN, CAPTURE = 0x20, 0x21, 0x22
local SOUND, STILL_PART, STILL_END, STILL_START, PRESS = '\x05', '\x07', '\x08', '\x09', '\x0b'
local BACKLOG = '\x0c'
-- The echo canceller and the voice filter keep another app's choice, and thin out far voices.
local MICROPHONE = {
  encoder = 'lc3', sample_rate = 16000, duration = 1000, bitrate = 32000, aec = false, voice = false,
}
local FRAME_BYTES, SECOND_BYTES = 40, 4000
local LATE_BYTES, FRESH_BYTES = SECOND_BYTES // 4, 3 * SECOND_BYTES
local ALONE_SECONDS = 2.5

local now = frame.time.utc
local heard_at, alone_screen = now(), ''
local drawn, pressed, hushed
local listening, still_seconds, still_at, exposing = false, 0, 0, false

-- Drawing is immediate, so a screen that is drawn again would flicker.
local function draw(screen)
  if screen == drawn then return end
  drawn = screen
  frame.display.clear()
  local at = 1
  while at <= #screen do
    local x, y, size, colour, text
    x, y, size, colour, text, at = string.unpack('>BBBI3s1', screen, at)
    frame.display.set_font(0, size)
    frame.display.text(text, x + 1, y + 1, colour)
  end
end

-- The SDK's audio library retries for ever, which would freeze the display on a lost link.
local function send(packet)
  for _ = 1, 20 do
    if pcall(frame.bluetooth.send, packet) then return end
    frame.sleep(0.0025)
  end
  error('the link is down')
end

-- Each packet holds whole LC3 frames, so that a lost one harms no other.
local function packet_bytes()
  return math.min(frame.bluetooth.max_length() - 1, 240) // FRAME_BYTES * FRAME_BYTES
end

local function send_sound()
  local sound = frame.microphone.read(SECOND_BYTES)
  -- The firmware stops the microphone when the link drops, or when a call takes it.
  if sound == nil then return frame.microphone.start(MICROPHONE) end
  -- A still can hold up this loop. What waited meanwhile is sent, unless it is too old for a cue.
  local more = sound
  while #more == SECOND_BYTES do
    more = frame.microphone.read(SECOND_BYTES) or ''
    sound = (sound .. more):sub(-FRESH_BYTES)
  end
  if #sound >= LATE_BYTES then send(BACKLOG .. string.pack('>I2', #sound // FRAME_BYTES)) end
  local size = packet_bytes()
  -- A backlog that overflowed may begin inside a frame. Its end never does.
  for at = #sound % FRAME_BYTES + 1, #sound, size do
    send(SOUND .. sound:sub(at, at + size - 1))
  end
end

-- A few packets at a time, so that a still never holds up sound.
local function send_still()
  if now() - still_at >= (exposing and 10 or still_seconds) then
    still_at, exposing = now(), true
    frame.camera.power_save(false)
    frame.camera.capture { resolution = 640, quality = 'MEDIUM' }
    send(STILL_START)
  elseif exposing and frame.camera.image_ready() then
    for _ = 1, 6 do
      local part = frame.camera.read(packet_bytes())
      if part == nil then
        exposing = false
        return send(STILL_END)
      end
      send(STILL_PART .. part)
    end
  end
end

local function capture(sound, seconds)
  if listening and not sound then frame.microphone.stop() end
  if still_seconds > 0 and seconds == 0 then
    exposing = false
    pcall(function() frame.camera.power_save(true) end)
  end
  listening, still_seconds = sound, seconds
end

local function obey(code, payload)
  heard_at, hushed = now(), false
  if code == SCREEN then
    draw(payload)
  elseif code == ALONE_SCREEN then
    alone_screen = payload
  elseif code == CAPTURE then
    capture(payload:byte(1) == 1, payload:byte(2))
  end
end

local function step()
  for _, message in ipairs(data.process_raw_items()) do obey(message[1], message[2]) end
  local press = pressed
  if press then pressed = nil end
  if now() - heard_at > ALONE_SECONDS then
    capture(false, 0)
    hushed = hushed or press ~= nil
    draw(hushed and '' or alone_screen)
  else
    if press then pcall(send, PRESS .. string.char(press)) end
    -- The host notices when sound stops, and tells the wearer.
    if listening then pcall(send_sound) end
    if still_seconds > 0 and not pcall(send_still) then exposing = false end
  end
  frame.sleep(0.03)
end

frame.button.single(function() pressed = 1 end)
frame.button.double(function() pressed = 2 end)
frame.button.long(function() pressed = 3 end)
frame.display.power_save(false)
print('ready')

local _, fault = pcall(function() while true do step() end end)
-- A dead app must not look like a quiet table. Unanswered, the host starts it again.
frame.bluetooth.receive_callback(nil)
capture(false, 0)
draw(alone_screen)
error(fault)
