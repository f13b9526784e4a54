-- A filter for Word files. Quarto puts each numbered table inside a frame, which is itself a table
-- of one cell. There a short table can break across pages, and a long one's header is not repeated.
-- This takes the tables of lmfit_r out of their frames.

local function holds_word_table(blocks)
  local found = false
  blocks:walk({
    RawBlock = function(raw)
      if raw.format == "openxml" and raw.text:find("<w:tbl>", 1, true) then
        found = true
      end
    end,
  })
  return found
end

-- Unlike the style for figures' captions, the one for tables keeps a caption with what follows.
local function use_table_caption_style(raw)
  raw.text = raw.text:gsub('"ImageCaption"', '"TableCaption"')
  return raw
end

function Table(frame)
  if #frame.colspecs ~= 1 or #frame.bodies ~= 1 or #frame.bodies[1].body ~= 1 then
    return nil
  end
  local contents = frame.bodies[1].body[1].cells[1].contents
  if holds_word_table(contents) then
    return contents:walk({ RawInline = use_table_caption_style })
  end
end
