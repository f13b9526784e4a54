-- A filter for Word files. Quarto puts each numbered table or figure inside a frame, which is itself
-- a table of one cell. There a short table can break across pages, a long one's header is not
-- repeated, and a figure can part from its caption. This takes them out of their frames.

-- Whether some blocks hold Word's XML with this text in it.
local function holds_xml(blocks, text)
  local found = false
  local function search(raw)
    found = found or (raw.format == "openxml" and raw.text:find(text, 1, true) ~= nil)
  end
  blocks:walk({ RawBlock = search, RawInline = search })
  return found
end

-- Unlike the style for figures' captions, the one for tables keeps a caption with what follows.
local function use_table_caption_style(raw)
  raw.text = raw.text:gsub('"ImageCaption"', '"TableCaption"')
  return raw
end

-- This style keeps a picture with the caption below it.
local function use_figure_style(paragraph)
  if paragraph.content:find_if(function(part) return part.t == "Image" end) then
    return pandoc.Div(pandoc.Para(paragraph.content), { ["custom-style"] = "Captioned Figure" })
  end
end

function Table(frame)
  if #frame.colspecs ~= 1 or #frame.bodies ~= 1 or #frame.bodies[1].body ~= 1 then
    return nil
  end
  local contents = frame.bodies[1].body[1].cells[1].contents
  if holds_xml(contents, "<w:tbl>") then
    return contents:walk({ RawInline = use_table_caption_style })
  end
  if holds_xml(contents, '"ImageCaption"') then
    return contents:walk({ Para = use_figure_style, Plain = use_figure_style })
  end
end
