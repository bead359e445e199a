# What the whole team shares. Keys and personal providers stay in each person's own config.
providers:
  codex: {effort: high}
