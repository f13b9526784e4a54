# What the three papers share. `quarto render` in this folder makes each in every format.
project:
  output-dir: _output

format:
  html: default
  docx:
    fig-dpi: 300
    filters:
      - at: post-render
        path: word_tables.lua
  typst: default

fig-width: 5.8
fig-height: 2.8

execute:
  echo: false
